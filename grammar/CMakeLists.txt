sched_library(grammar PUBLIC sched::ast PRIVATE fmt::fmt $<BUILD_INTERFACE:taocpp::pegtl>)
