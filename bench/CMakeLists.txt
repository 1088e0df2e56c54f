find_package(benchmark REQUIRED)
pkg_check_modules(libical REQUIRED IMPORTED_TARGET libical)
add_custom_target(benchmarks)

function(sched_benchmark source)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fmt::fmt ${ARGN})
  add_dependencies(benchmarks ${name})
endfunction()

sched_benchmark(evaluator_bench.cpp sched::evaluator sched::grammar benchmark::benchmark)
sched_benchmark(rules_bench.cpp sched::plan)
sched_benchmark(business_bench.cpp sched::plan)
sched_benchmark(floors.cpp SQLite::SQLite3)
sched_benchmark(http_sink.cpp sched_httplib Threads::Threads)
sched_benchmark(peers/libical.cpp PkgConfig::libical)

# Only bench/run gives it, so that linting the benchmarks needs no QuantLib.
set(SCHED_QUANTLIB_HEADERS "" CACHE PATH "The folder that holds QuantLib's ql/")
if(SCHED_QUANTLIB_HEADERS)
  sched_benchmark(peers/quantlib.cpp Boost::headers -l:libQuantLib.so.0)
  target_include_directories(quantlib SYSTEM PRIVATE ${SCHED_QUANTLIB_HEADERS})
endif()
