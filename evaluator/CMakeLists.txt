sched_library(evaluator PUBLIC sched::ast date::date-tz PRIVATE fmt::fmt Boost::headers)
# In a unity batch, `gnu::flatten` would inline the long searches too, and take many minutes to optimise.
set_source_files_properties(src/rules/cursor.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_subdirectory(explain)
