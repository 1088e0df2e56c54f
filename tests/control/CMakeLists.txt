sched_test(sched::control sched::store sched_asio)
