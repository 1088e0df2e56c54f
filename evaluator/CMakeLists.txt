sched_library(evaluator PUBLIC sched::ast Boost::headers PRIVATE fmt::fmt)
add_subdirectory(explain)
