#include "sched/os/event_fd.hpp"

#include <sys/eventfd.h>

namespace sched {

EventFd::EventFd() : descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!descriptor_) throw_errno("cannot create an eventfd");
}

void EventFd::ring(int descriptor) { eventfd_write(descriptor, 1); }

bool EventFd::take() const {
  eventfd_t rings = 0;
  return eventfd_read(descriptor(), &rings) == 0;
}

}  // namespace sched
