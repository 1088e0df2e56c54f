sched_library(functions PUBLIC sched::runtime PRIVATE fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> CURL::libcurl)
