sched_library(compact)
