find_package(benchmark REQUIRED)

add_executable(evaluator_bench evaluator_bench.cpp)
target_link_libraries(evaluator_bench PRIVATE sched::evaluator sched::grammar benchmark::benchmark)
