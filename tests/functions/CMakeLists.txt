sched_test(sched::functions sched::plan sched_asio PkgConfig::httplib)
