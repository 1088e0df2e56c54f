cmake_minimum_required(VERSION 3.22)
project(sched VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "A scheduler that reads schedules as people say them")

option(SCHED_TESTS "Build the tests" OFF)
option(SCHED_BENCH "Build the benchmarks" OFF)
option(SCHED_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)
option(SCHED_WERROR "Treat warnings as errors" OFF)
set(SCHED_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

foreach(folder resource ast grammar evaluator runtime store stdlib plan control embed cli)
  add_subdirectory(${folder})
endforeach()

# A project that takes sched through FetchContent builds only what it links, and installs none of it.
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(packaging)
else()
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()

if(SCHED_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SCHED_BENCH)
  add_subdirectory(bench)
endif()
if(SCHED_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
