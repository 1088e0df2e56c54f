sched_library(json PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
