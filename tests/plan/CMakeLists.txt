sched_test(sched::plan sched::os)
