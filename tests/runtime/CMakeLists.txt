sched_test(sched::runtime sched::plan sched::store sched_asio)
