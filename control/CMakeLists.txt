add_subdirectory(client)
sched_library(control
  PUBLIC sched::control_client sched::runtime sched::plan
  PRIVATE fmt::fmt $<BUILD_INTERFACE:sched_httplib>)
include(page/Assets.cmake)
