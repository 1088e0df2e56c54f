# Two programs, so that a preview never pays for loading curl, SQL or the event loop: `sched` holds the commands in
# src/front/ and hands the others to `sched-run`, which holds those in src/runner/. Both hold src/common/.

file(GLOB common CONFIGURE_DEPENDS src/common/*.cpp)
file(GLOB front CONFIGURE_DEPENDS src/front/*.cpp)
file(GLOB runner CONFIGURE_DEPENDS src/runner/*.cpp)
file(RELATIVE_PATH runner_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/sched)

add_library(sched_cli OBJECT ${common})
target_include_directories(sched_cli PUBLIC src)
target_link_libraries(sched_cli PUBLIC sched::plan sched::control_client fmt::fmt PRIVATE CLI11::CLI11 Threads::Threads)
set_source_files_properties(src/common/dispatch.cpp PROPERTIES COMPILE_DEFINITIONS SCHED_VERSION="${PROJECT_VERSION}")
set_source_files_properties(src/common/handover.cpp PROPERTIES COMPILE_DEFINITIONS SCHED_RUNNER_FOLDER="${runner_folder}")

add_executable(sched-run ${runner})
target_link_libraries(sched-run PRIVATE sched_cli sched::embed sched::control sched::store)

add_executable(sched ${front})
target_link_libraries(sched PRIVATE sched_cli)

set_target_properties(sched sched-run PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
foreach(program sched sched-run)
  target_link_options(${program} PRIVATE LINKER:--as-needed)
endforeach()
