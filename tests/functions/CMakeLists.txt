sched_test(sched::functions sched::plan sched_asio sched_httplib)
