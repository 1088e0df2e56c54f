sched_library(text PRIVATE fmt::fmt)
