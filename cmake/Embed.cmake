# Files compiled into a program, so that it needs nothing beside it when installed.
#
# sched_embed(TARGET NAME FILES...)
# Gives TARGET's sources the header "embedded/NAME.hpp", which holds
#   inline constexpr std::array<sched::embedded::File, N> sched::embedded::NAME;
# where a File has a `name` (with no folder) and a `content`, both std::string_view. Any bytes will do.
# The header is written again whenever one of the files changes.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  # All the headers, for a tool that reads the sources without building them.
  add_custom_target(sched_embedded_files)

  function(sched_embed target name)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated)
    set(files "")
    foreach(file IN LISTS ARGN)
      cmake_path(ABSOLUTE_PATH file)
      list(APPEND files ${file})
    endforeach()
    add_custom_command(
      OUTPUT ${folder}/embedded/${name}.hpp
      COMMAND ${CMAKE_COMMAND} -DNAME=${name} "-DFILES=${files}" -DOUTPUT=${folder}/embedded/${name}.hpp
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding ${name}"
      VERBATIM)
    add_custom_target(sched_embed_${name} DEPENDS ${folder}/embedded/${name}.hpp)
    add_dependencies(${target} sched_embed_${name})
    add_dependencies(sched_embedded_files sched_embed_${name})
    # As a system header, it may hold strings longer than the standard's minimum and is not linted.
    target_include_directories(${target} SYSTEM PRIVATE ${folder})
  endfunction()
  return()
endif()

set(entries "")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME file_name)
  file(SIZE ${file} size)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "    {\"${file_name}\", {\"${escaped}\", ${size}}},\n")
endforeach()
list(LENGTH FILES count)
file(WRITE ${OUTPUT} "// Written by Embed.cmake.
#pragma once

#include <array>
#include <string_view>

namespace sched::embedded {

#ifndef SCHED_EMBEDDED_FILE
#define SCHED_EMBEDDED_FILE
struct File {
  std::string_view name;
  std::string_view content;
};
#endif

inline constexpr std::array<File, ${count}> ${NAME}{{
${entries}}};

}  // namespace sched::embedded
")
