sched_test(sched::plan sched::grammar ical)
