sched_library(job PUBLIC sched::evaluator PRIVATE sched::grammar fmt::fmt)
