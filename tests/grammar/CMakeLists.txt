sched_test(sched::grammar rapidcheck taocpp::pegtl Boost::headers)
# Grammar analysis reads the rules themselves.
target_include_directories(grammar_tests PRIVATE ${PROJECT_SOURCE_DIR}/grammar/src)
