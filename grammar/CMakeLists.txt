sched_library(grammar PUBLIC sched::ast PRIVATE fmt::fmt Boost::headers $<BUILD_INTERFACE:taocpp::pegtl>)
