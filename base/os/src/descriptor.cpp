#include "sched/os/descriptor.hpp"

#include <unistd.h>

namespace sched {

// Linux frees the number even if `close` reports an error, so it is never tried again.
Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

}  // namespace sched
