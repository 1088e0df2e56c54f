add_subdirectory(job)
add_subdirectory(preview)
sched_library(plan PUBLIC sched::job sched::preview sched::grammar PRIVATE sched::prelude sched::os fmt::fmt)
sched_use_on_demand(sched_plan SCHED_LIBICAL ical)
