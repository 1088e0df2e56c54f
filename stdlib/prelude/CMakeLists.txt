sched_library(prelude PUBLIC sched::ast)
file(GLOB sets CONFIGURE_DEPENDS *.sched)
sched_embed(sched_prelude prelude_sets ${sets})
