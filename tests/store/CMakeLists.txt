sched_test(sched::store SQLite::SQLite3)
