sched_test(sched::evaluator sched::grammar rapidcheck)
