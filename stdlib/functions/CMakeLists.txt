sched_library(functions PUBLIC sched::runtime PRIVATE fmt::fmt nlohmann_json::nlohmann_json CURL::libcurl)
