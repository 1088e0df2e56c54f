// The functions of libcurl that sched calls.
#pragma once

#include <curl/curl.h>

#include "sched/os/shared_library.hpp"

namespace sched::functions {

struct Libcurl : SharedLibrary {
  Libcurl() : SharedLibrary(SCHED_LIBCURL) {}

  SCHED_IMPORT(curl_, easy_cleanup);
  SCHED_IMPORT(curl_, easy_escape);
  SCHED_IMPORT(curl_, easy_getinfo);
  SCHED_IMPORT(curl_, easy_init);
  SCHED_IMPORT(curl_, easy_setopt);
  SCHED_IMPORT(curl_, easy_strerror);
  SCHED_IMPORT(curl_, free);
  SCHED_IMPORT(curl_, global_init);
  SCHED_IMPORT(curl_, multi_add_handle);
  SCHED_IMPORT(curl_, multi_cleanup);
  SCHED_IMPORT(curl_, multi_info_read);
  SCHED_IMPORT(curl_, multi_init);
  SCHED_IMPORT(curl_, multi_perform);
  SCHED_IMPORT(curl_, multi_poll);
  SCHED_IMPORT(curl_, multi_remove_handle);
  SCHED_IMPORT(curl_, multi_setopt);
  SCHED_IMPORT(curl_, multi_strerror);
  SCHED_IMPORT(curl_, slist_append);
  SCHED_IMPORT(curl_, slist_free_all);
  SCHED_IMPORT(curl_, url);
  SCHED_IMPORT(curl_, url_cleanup);
  SCHED_IMPORT(curl_, url_get);
  SCHED_IMPORT(curl_, url_set);
  SCHED_IMPORT(curl_, url_strerror);
  SCHED_IMPORT(curl_, version_info);
};

/// The first call loads the library, or throws LoadError.
[[nodiscard]] inline const Libcurl& curl() {
  static const Libcurl functions;
  return functions;
}

}  // namespace sched::functions
