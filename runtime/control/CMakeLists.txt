add_subdirectory(client)
sched_library(control
  PUBLIC sched::control_client sched::runtime sched::plan
  PRIVATE fmt::fmt $<BUILD_INTERFACE:sched_asio> $<BUILD_INTERFACE:sched_httplib>)
file(GLOB page_assets CONFIGURE_DEPENDS page/*.html page/*.css page/*.js page/*.svg)
sched_embed(sched_control page_assets ${page_assets})
sched_embed(sched_control shapes shapes.d.ts)
# An object of its own in a unity build too, so that only a program that serves the page is linked to cpp-httplib.
set_source_files_properties(src/page/page.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
