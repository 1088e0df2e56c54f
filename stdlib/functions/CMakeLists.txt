sched_library(functions PUBLIC sched::runtime PRIVATE sched::json sched::store fmt::fmt $<BUILD_INTERFACE:Boost::headers>)
sched_use_on_demand(sched_functions SCHED_LIBCURL CURL::libcurl)
