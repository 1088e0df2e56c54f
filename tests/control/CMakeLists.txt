sched_test(sched::control sched::store manual_clock)
