sched_test(sched::os)
