sched_library(ast PRIVATE fmt::fmt)
