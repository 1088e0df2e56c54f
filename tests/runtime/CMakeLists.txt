sched_test(manual_clock sched::plan sched::store)
