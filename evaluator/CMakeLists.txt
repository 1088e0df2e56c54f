sched_library(evaluator PUBLIC sched::ast date::date-tz PRIVATE fmt::fmt Boost::headers)
add_subdirectory(explain)
