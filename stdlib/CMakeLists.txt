add_subdirectory(prelude)
add_subdirectory(functions)
