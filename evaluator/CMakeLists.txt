sched_library(evaluator PUBLIC sched::ast PRIVATE fmt::fmt)
