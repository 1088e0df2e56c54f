sched_test(manual_clock sched::plan)
# Ten thousand histories are cheaper to optimise than to run unoptimised. A slow build runs a few hundred.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  target_compile_options(simulation_tests PRIVATE -O1)
  set_target_properties(simulation_tests PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
else()
  set_tests_properties(simulation PROPERTIES ENVIRONMENT SCHED_HISTORIES=150)
endif()
