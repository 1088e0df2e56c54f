sched_library(preview PUBLIC sched::job sched::explain PRIVATE fmt::fmt)
