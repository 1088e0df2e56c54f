sched_library(runtime
  PUBLIC sched::job sched::os Threads::Threads
  PRIVATE $<BUILD_INTERFACE:Boost::headers> fmt::fmt $<BUILD_INTERFACE:sched_asio>)
# Asio picks its allocator by whether a standard header came before it. Files that differ, a host's included, would
# free each other's handlers the wrong way.
target_compile_definitions(sched_runtime PUBLIC ASIO_HAS_STD_ALIGNED_ALLOC=1)

add_subdirectory(store)
add_subdirectory(control)
