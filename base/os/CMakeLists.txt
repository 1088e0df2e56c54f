sched_library(os PRIVATE fmt::fmt)
