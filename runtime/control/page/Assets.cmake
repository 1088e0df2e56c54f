# The page's files, compiled into sched::control.
file(GLOB page_assets CONFIGURE_DEPENDS page/*.html page/*.css page/*.js page/*.svg)
sched_embed(sched_control page_assets ${page_assets})
