sched_library(plan PUBLIC sched::evaluator sched::grammar PRIVATE sched::prelude sched::resource fmt::fmt)
