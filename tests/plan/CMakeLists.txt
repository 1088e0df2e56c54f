sched_test(sched::plan)
