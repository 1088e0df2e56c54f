add_library(manual_clock STATIC manual_clock.cpp)
target_include_directories(manual_clock PUBLIC ..)
target_link_libraries(manual_clock PUBLIC sched::runtime sched_asio)
