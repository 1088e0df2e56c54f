sched_test(sched::functions sched::plan manual_clock sched_httplib)
