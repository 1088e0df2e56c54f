sched_test(sched::runtime sched::plan sched_asio)
