#include "sched/os/descriptor.hpp"

#include <unistd.h>

#include <system_error>

namespace sched {

// Linux frees the number even if `close` reports an error, so it is never tried again.
Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void throw_errno(const std::string& what, int number) {
  const std::error_code code{number, std::generic_category()};
  throw what.empty() ? std::system_error{code} : std::system_error{code, what};
}

}  // namespace sched
