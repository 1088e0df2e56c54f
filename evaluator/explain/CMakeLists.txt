sched_library(explain PUBLIC sched::evaluator PRIVATE fmt::fmt)
