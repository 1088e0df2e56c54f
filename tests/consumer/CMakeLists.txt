# An outside project that uses sched: an installed one, or with -DSCHED_URL=… a clone through FetchContent.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(SCHED_URL)
  include(FetchContent)
  FetchContent_Declare(sched GIT_REPOSITORY ${SCHED_URL} GIT_TAG ${SCHED_TAG})
  FetchContent_MakeAvailable(sched)
else()
  find_package(sched 0.1 REQUIRED)
endif()

add_executable(app ../../embed/example/main.cpp)
target_link_libraries(app PRIVATE sched::embed)
