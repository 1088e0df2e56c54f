# The C libraries that are loaded when they are first needed; see base/os/include/sched/os/shared_library.hpp.
#
# sched_soname(RESULT LIBRARY): the name by which a program would ask for an imported library. Empty unless it is shared.
function(sched_soname result library)
  set(${result} "" PARENT_SCOPE)
  get_target_property(imported ${library} IMPORTED)
  if(imported)
    get_target_property(file ${library} LOCATION)
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${file} OUTPUT_VARIABLE headers ERROR_QUIET)
    if(headers MATCHES "SONAME +([^\n]+)")
      set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
    endif()
  endif()
endfunction()

option(SCHED_LOAD_ON_DEMAND "Load libcurl, libpq, libical and SQLite when they are first needed, if they are shared" ON)

# sched_use_on_demand(TARGET MACRO LIBRARY...): gives TARGET's sources each LIBRARY's soname as the MACRO before it.
# They stay linked, for their headers and run paths, and `--as-needed` drops them. If one is not shared, all are
# called directly and the names are empty.
function(sched_use_on_demand target)
  set(libraries "")
  set(named "")
  set(unnamed "")
  set(on_demand ${SCHED_LOAD_ON_DEMAND})
  while(ARGN)
    list(POP_FRONT ARGN macro library)
    sched_soname(soname ${library})
    if(NOT soname)
      set(on_demand OFF)
    endif()
    list(APPEND libraries ${library})
    list(APPEND named ${macro}="${soname}")
    list(APPEND unnamed ${macro}="")
  endwhile()
  target_link_libraries(${target} PRIVATE ${libraries})
  if(on_demand)
    target_compile_definitions(${target} PRIVATE SCHED_LOAD_ON_DEMAND ${named})
    set_property(GLOBAL APPEND PROPERTY SCHED_ON_DEMAND_LIBRARIES ${libraries})
  else()
    target_compile_definitions(${target} PRIVATE ${unnamed})
  endif()
endfunction()
