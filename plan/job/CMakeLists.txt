sched_library(job PUBLIC sched::evaluator PRIVATE sched::grammar sched::os fmt::fmt)
