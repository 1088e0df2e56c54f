// C libraries that are loaded when they are first needed. libcurl and libpq bring a TLS stack each, which would more
// than double the memory and the start-up time of a scheduler that never uses them.
//
//   struct Zlib : SharedLibrary {
//     Zlib() : SharedLibrary("libz.so.1") {}
//     SCHED_IMPORT(gz, open);  // A member `open`, which is called as `gzopen` is.
//   };
#pragma once

#include <stdexcept>

namespace sched {

/// The message names the library and the cause.
class LoadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Never unloaded. Both members throw LoadError.
class SharedLibrary {
 protected:
  /// `soname` is looked for as it would be if the program were linked to it. Empty loads nothing.
  explicit SharedLibrary(const char* soname);
  [[nodiscard]] void* find(const char* symbol) const;

 private:
  const char* soname_;
  void* handle_;
};

}  // namespace sched

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared.
#ifdef SCHED_LOAD_ON_DEMAND
#define SCHED_IMPORT(prefix, name) \
  decltype(&::prefix##name) name = reinterpret_cast<decltype(&::prefix##name)>(find(#prefix #name))
#else
#define SCHED_IMPORT(prefix, name) decltype(&::prefix##name) name = &::prefix##name
#endif
// NOLINTEND(bugprone-macro-parentheses)
