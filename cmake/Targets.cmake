# How every target of the project is declared and compiled.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14)
  # GCC 12 and 13 report these inside std::string, std::optional, std::variant and small_vector.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-stringop-overread)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # This suspects any function that takes a temporary and returns a reference.
  add_compile_options(-Wno-dangling-reference)
endif()
# GCC takes the sources of a unity file for headers, whose types may not hold those of an anonymous namespace.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # GCC would clear and copy a rule with `rep stos` and `rep movs`, which are slow to start.
  add_compile_options(-mstringop-strategy=libcall)
endif()
if(SCHED_WERROR)
  add_compile_options(-Werror)
endif()
if(SCHED_SANITIZE)
  # The vptr check needs a pipe, and raises false alarms in the tests that use up every descriptor.
  add_compile_options(-fsanitize=${SCHED_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SCHED_SANITIZE})
endif()
if(SCHED_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# A build is quick when headers are parsed once and little is optimised for nothing. So each target is one unity file
# with a precompiled header, unless CMAKE_UNITY_BUILD or CMAKE_DISABLE_PRECOMPILE_HEADERS says otherwise.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")

# sched_precompiled(NAME [headers...]): the usual headers and those, for other targets to reuse.
function(sched_precompiled name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/precompiled.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt)
  target_precompile_headers(${name} PRIVATE <algorithm> <chrono> <deque> <filesystem> <functional> <map> <memory>
    <mutex> <optional> <ranges> <set> <span> <thread> <unordered_map> <variant> <vector> <fmt/format.h> ${ARGN})
endfunction()
sched_precompiled(sched_headers)
# GCC 13 and later use a header precompiled at -O2 only at that level.
sched_precompiled(sched_light_headers)
target_compile_options(sched_light_headers PRIVATE -O1)

# These only set things up, and get -Og.
set(sched_cold_targets sched_runner sched-run sched-run-web sched_embed)
# These wait for a person or the kernel, and get -O1.
set(sched_warm_targets sched sched_cli sched_control sched_control_client sched_explain sched_functions sched_json
  sched_os sched_preview)

# sched_build_quickly(TARGET PRECOMPILED)
function(sched_build_quickly target precompiled)
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  if(CMAKE_BUILD_TYPE STREQUAL Release AND target IN_LIST sched_cold_targets)
    target_compile_options(${target} PRIVATE -Og)
    set(precompiled sched_light_headers)
  elseif(CMAKE_BUILD_TYPE STREQUAL Release AND target IN_LIST sched_warm_targets)
    target_compile_options(${target} PRIVATE -O1)
    set(precompiled sched_light_headers)
  endif()
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_link_libraries(${target} PRIVATE fmt::fmt)
    target_precompile_headers(${target} REUSE_FROM ${precompiled})
  endif()
endfunction()

# sched_library(NAME [PUBLIC libraries...] [PRIVATE libraries...])
# Declares sched::NAME from this folder's include/ and src/. Only what it links can be included.
function(sched_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(sched_${name} STATIC ${sources})
  add_library(sched::${name} ALIAS sched_${name})
  set_target_properties(sched_${name} PROPERTIES EXPORT_NAME ${name} LINKER_LANGUAGE CXX)
  target_compile_features(sched_${name} PUBLIC cxx_std_20)
  target_include_directories(sched_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
  target_link_libraries(sched_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  sched_build_quickly(sched_${name} sched_headers)
  set_property(GLOBAL APPEND PROPERTY SCHED_LIBRARIES sched_${name})
endfunction()
