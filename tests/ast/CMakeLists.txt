sched_test(sched::ast)
