# Finds a scheduler and talks to it. It links no runtime, so that the light `sched` program can.
sched_library(control_client
  PUBLIC sched::ast sched::resource
  PRIVATE fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
