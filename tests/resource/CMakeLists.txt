sched_test(sched::resource)
