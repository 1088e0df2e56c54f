sched_test(sched::embed sched_asio)

add_executable(embed_example ${PROJECT_SOURCE_DIR}/embed/example/main.cpp)
target_link_libraries(embed_example PRIVATE sched::embed)
add_test(NAME embed_example COMMAND embed_example)
set_tests_properties(embed_example PROPERTIES PASS_REGULAR_EXPRESSION "^hello, world\nhello, world\n$")

add_executable(parts_example ${PROJECT_SOURCE_DIR}/embed/example/parts.cpp)
target_link_libraries(parts_example PRIVATE sched::embed)
add_test(NAME parts_example COMMAND parts_example)
set_tests_properties(parts_example PROPERTIES PASS_REGULAR_EXPRESSION
  "this repeats too often.*tea is ready;tea is ready.*this repeats too often")

add_executable(occurrences_example ${PROJECT_SOURCE_DIR}/embed/example/occurrences.cpp)
target_link_libraries(occurrences_example PRIVATE sched::plan)
add_test(NAME occurrences_example COMMAND occurrences_example)
set_tests_properties(occurrences_example PROPERTIES
  PASS_REGULAR_EXPRESSION "^2027-03-26T17:00:00[+]01:00\n2027-04-30T17:00:00[+]02:00\n$")

add_executable(date_zone_example ${PROJECT_SOURCE_DIR}/embed/example/date_zone.cpp)
target_link_libraries(date_zone_example PRIVATE sched::plan)
add_test(NAME date_zone_example COMMAND date_zone_example)
set_tests_properties(date_zone_example PROPERTIES PASS_REGULAR_EXPRESSION "^2045-07-28 17:00 CEST, week 30\n$")
