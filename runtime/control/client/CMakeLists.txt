# Finds a scheduler and talks to it. It links no runtime, so that the light `sched` program can.
sched_library(control_client
  PUBLIC sched::ast sched::json sched::os
  PRIVATE fmt::fmt)
