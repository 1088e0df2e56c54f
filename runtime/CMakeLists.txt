sched_library(runtime PUBLIC sched::evaluator Threads::Threads PRIVATE fmt::fmt $<BUILD_INTERFACE:sched_asio>)
