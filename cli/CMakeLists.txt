# A program pays at each start for all that it is linked to. So `sched` holds the commands in src/front/, and hands the
# others to `sched-run`, which holds those in src/runner/. Both hold src/common/. `web/sched-run` is the same with the
# page, and so with cpp-httplib and its TLS stack: that is C++, and cannot be loaded on demand as the C libraries are.

file(GLOB common CONFIGURE_DEPENDS src/common/*.cpp)
file(GLOB front CONFIGURE_DEPENDS src/front/*.cpp)
file(GLOB runner CONFIGURE_DEPENDS src/runner/*.cpp)
file(RELATIVE_PATH runner_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/sched)

add_library(sched_cli OBJECT ${common})
target_include_directories(sched_cli PUBLIC src)
target_link_libraries(sched_cli PUBLIC sched::plan sched::control_client fmt::fmt PRIVATE CLI11::CLI11 Threads::Threads)
set_source_files_properties(src/common/main.cpp PROPERTIES COMPILE_DEFINITIONS SCHED_VERSION="${PROJECT_VERSION}")
set_source_files_properties(src/common/handover.cpp PROPERTIES COMPILE_DEFINITIONS SCHED_RUNNER_FOLDER="${runner_folder}")

add_library(sched_runner OBJECT ${runner})
target_link_libraries(sched_runner PUBLIC sched_cli sched::embed sched::control sched::store)

add_executable(sched ${front})
add_executable(sched-run src/runner/page/absent.cpp)
add_executable(sched-run-web src/runner/page/present.cpp)
target_link_libraries(sched-run PRIVATE sched_runner)
target_link_libraries(sched-run-web PRIVATE sched_runner)
add_dependencies(sched-run sched-run-web)

# A second name, since zsh has a builtin that hides the first.
add_custom_command(TARGET sched POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink sched ${PROJECT_BINARY_DIR}/schedule)

set_target_properties(sched sched-run PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_target_properties(sched-run-web PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/web OUTPUT_NAME sched-run)
foreach(program sched sched-run sched-run-web)
  target_link_libraries(${program} PRIVATE sched_cli)
  target_link_options(${program} PRIVATE LINKER:--as-needed)
endforeach()
foreach(target sched_cli sched_runner sched sched-run sched-run-web)
  sched_build_quickly(${target} sched_headers)
endforeach()
