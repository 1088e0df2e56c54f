sched_library(grammar PUBLIC sched::ast PRIVATE fmt::fmt Boost::headers $<BUILD_INTERFACE:taocpp::pegtl>)
if(NOT DEFINED CMAKE_UNITY_BUILD)
  # Each of these inlines a whole grammar, and GCC takes far longer over them together than apart.
  set_source_files_properties(src/lexer/lexer.cpp src/parser/parser.cpp src/foreign/cron_fields.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
