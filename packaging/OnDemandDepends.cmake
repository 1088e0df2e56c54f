# Run by cpack. dpkg-shlibdeps sees only what a program is linked to, so this adds the packages of the libraries that
# are loaded on demand, at the versions that sched was built against.

if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()
foreach(file IN LISTS CPACK_SCHED_ON_DEMAND_FILES)
  file(REAL_PATH ${file} file)
  execute_process(COMMAND dpkg-query --search ${file} OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE ": .*" "" package "${owner}")
  execute_process(COMMAND dpkg-query --show --showformat "\${Package} (>= \${source:Upstream-Version})" ${package}
                  OUTPUT_VARIABLE dependency COMMAND_ERROR_IS_FATAL ANY)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${dependency}")
endforeach()
