sched_library(functions PUBLIC sched::runtime PRIVATE fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
sched_use_on_demand(sched_functions SCHED_LIBCURL CURL::libcurl)
