sched_test(sched::text)
