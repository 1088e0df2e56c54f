sched_library(embed
  PUBLIC sched::plan sched::runtime sched::functions
  PRIVATE sched::store fmt::fmt $<BUILD_INTERFACE:sched_asio>)
