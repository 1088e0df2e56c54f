sched_library(job PUBLIC sched::evaluator)
