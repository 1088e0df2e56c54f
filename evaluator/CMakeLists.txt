sched_library(evaluator PUBLIC sched::ast PRIVATE fmt::fmt Boost::headers)
add_subdirectory(explain)
