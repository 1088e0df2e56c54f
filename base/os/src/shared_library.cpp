#include "sched/os/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

namespace sched {

// With RTLD_NOW, what the library itself lacks is an error here, and not the end of the process at some later call.
SharedLibrary::SharedLibrary(const char* soname)
    : soname_(soname), handle_(dlopen(*soname == '\0' ? nullptr : soname, RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw LoadError(fmt::format("cannot load {} ({})", soname_, dlerror()));
}

void* SharedLibrary::find(const char* symbol) const {
  void* const address = dlsym(handle_, symbol);
  if (address == nullptr) throw LoadError(fmt::format("cannot load {} (it is too old: it has no {})", soname_, symbol));
  return address;
}

}  // namespace sched
