sched_library(ast PUBLIC sched::text PRIVATE fmt::fmt)
