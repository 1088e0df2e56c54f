sched_library(explain PUBLIC sched::evaluator PRIVATE fmt::fmt)
target_include_directories(sched_explain PRIVATE ../src)
