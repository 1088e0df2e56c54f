if(NOT TARGET manual_clock)
  add_subdirectory(../support support)
endif()

add_library(fuzz_checks STATIC harness.cpp checks.cpp)
target_link_libraries(fuzz_checks PUBLIC sched::plan fmt::fmt)

add_custom_target(fuzzers)
foreach(name plan phrase crontab unit zone control)
  add_executable(fuzz_${name} ${name}_fuzzer.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_checks)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

target_include_directories(fuzz_unit PRIVATE ${PROJECT_SOURCE_DIR}/plan/src)
target_link_libraries(fuzz_unit PRIVATE sched::os)
target_include_directories(fuzz_zone PRIVATE ${PROJECT_SOURCE_DIR}/evaluator/src)
target_include_directories(fuzz_control PRIVATE ${PROJECT_SOURCE_DIR}/runtime/control/src)
target_link_libraries(fuzz_control PRIVATE sched::control manual_clock)
# Asio finds this out only if a standard header came first, as the libraries' precompiled one does.
target_compile_definitions(fuzz_control PRIVATE ASIO_HAS_STD_ALIGNED_ALLOC=1)
