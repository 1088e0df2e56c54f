sched_test(sched::compact)
