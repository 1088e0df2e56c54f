sched_library(evaluator PUBLIC sched::ast sched::compact PRIVATE fmt::fmt)
add_subdirectory(explain)
