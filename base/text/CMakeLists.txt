sched_library(text PRIVATE fmt::fmt PkgConfig::utf8proc)
