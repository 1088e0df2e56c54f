sched_library(preview PUBLIC sched::job sched::explain PRIVATE fmt::fmt)
target_include_directories(sched_preview PRIVATE ${PROJECT_SOURCE_DIR}/evaluator/src)
