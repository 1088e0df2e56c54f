sched_library(store PUBLIC sched::runtime PRIVATE fmt::fmt SQLite::SQLite3 nlohmann_json::nlohmann_json)
