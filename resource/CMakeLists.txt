sched_library(resource PRIVATE fmt::fmt)
