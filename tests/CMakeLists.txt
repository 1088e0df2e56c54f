find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)

# Test code is cheaper to run unoptimised than to optimise.
add_compile_options(-O0)
# Catch2's macros use __COUNTER__.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-c2y-extensions>)
sched_precompiled(sched_test_headers <fstream> <future> ${CMAKE_CURRENT_SOURCE_DIR}/support/catch.hpp)
target_link_libraries(sched_test_headers PRIVATE Catch2::Catch2)

# sched_test(libraries...): this folder's *.cpp as one test program, FOLDER_tests.
# If SCHED_TEST_LAUNCHER is set, the program is run through it.
function(sched_test)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${folder}_tests ${sources})
  target_include_directories(${folder}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${folder}_tests PRIVATE Catch2::Catch2WithMain fmt::fmt ${ARGN})
  sched_build_quickly(${folder}_tests sched_test_headers)
  # Tests name the project's data files relative to its root. A sanitizer's build leaves out the tests tagged [slow].
  if(SCHED_SANITIZE)
    set(selection "~[slow]")
  endif()
  add_test(NAME ${folder} COMMAND ${SCHED_TEST_LAUNCHER} $<TARGET_FILE:${folder}_tests> ${selection}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX "/(fuzz|consumer)/CMakeLists.txt$")
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
