sched_library(runtime PUBLIC sched::evaluator sched::resource Threads::Threads PRIVATE fmt::fmt $<BUILD_INTERFACE:sched_asio>)
# Asio picks its allocator by whether a standard header came before it. Files that differ, a host's included, would
# free each other's handlers the wrong way.
target_compile_definitions(sched_runtime PUBLIC ASIO_HAS_STD_ALIGNED_ALLOC=1)
