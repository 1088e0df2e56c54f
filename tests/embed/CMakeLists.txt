sched_test(sched::embed sched_asio)

add_executable(embed_example ${PROJECT_SOURCE_DIR}/embed/example/main.cpp)
target_link_libraries(embed_example PRIVATE sched::embed)
add_test(NAME embed_example COMMAND embed_example)
set_tests_properties(embed_example PROPERTIES PASS_REGULAR_EXPRESSION "^hello, world\nhello, world\n$")
