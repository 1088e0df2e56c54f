sched_test(manual_clock sched::plan sched::store Boost::headers)
# The loop's parts are tested alone.
target_include_directories(runtime_tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime/src)
