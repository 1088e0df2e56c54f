add_subdirectory(prelude)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/functions/CMakeLists.txt)
  add_subdirectory(functions)
endif()
