sched_library(job PUBLIC sched::evaluator PRIVATE sched::grammar sched::os fmt::fmt $<BUILD_INTERFACE:taocpp::pegtl>)
