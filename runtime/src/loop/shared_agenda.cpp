#include "loop/shared_agenda.hpp"

#include <algorithm>
#include <thread>

namespace sched::runtime {

void SharedAgenda::Unlock::operator()(Agenda* agenda) const {
  agenda->settle();
  shared->mutex_.unlock();
  if (wakes) shared->wake();
}

std::unique_ptr<const Agenda, SharedAgenda::Unlock> SharedAgenda::read() {
  mutex_.lock();
  return {&agenda_, {this}};
}

std::unique_ptr<Agenda, SharedAgenda::Unlock> SharedAgenda::change(bool wakes) {
  ++waiting_;
  mutex_.lock();
  --waiting_;
  return {&agenda_, {this, wakes}};
}

void SharedAgenda::in_slices(std::size_t first, std::size_t end,
                             const std::function<void(Agenda&, std::size_t)>& visit) {
  constexpr std::size_t slice = 128;
  for (std::size_t index = first; index < end;) {
    // A mutex is not fair: taken again at once, it could keep the reactor out for the whole load.
    while (waiting_ > 0) std::this_thread::yield();
    const std::scoped_lock lock(mutex_);
    for (const std::size_t stop = std::min(end, index + slice); index < stop; ++index) visit(agenda_, index);
    agenda_.settle();
  }
}

void SharedAgenda::each_slot(const std::function<void(Agenda&, Slot)>& visit) {
  const std::size_t slots = read()->space.jobs.extent();
  in_slices(0, slots, [&](Agenda& agenda, std::size_t index) { visit(agenda, static_cast<Slot>(index)); });
}

}  // namespace sched::runtime
