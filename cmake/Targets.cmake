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
  set_property(GLOBAL APPEND PROPERTY SCHED_LIBRARIES sched_${name})
endfunction()
