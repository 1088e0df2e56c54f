// The Agenda behind its lock, for any thread.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "loop/agenda.hpp"

namespace sched::runtime {

class SharedAgenda {
  struct Unlock {
    SharedAgenda* shared;
    bool wakes = false;
    void operator()(const Agenda* /*agenda*/) const { shared->mutex_.unlock(); }
    void operator()(Agenda* agenda) const;
  };

 public:
  SharedAgenda(const Clock& clock, const Store& store, const Loop::Settings& settings, std::function<void()> its_wake)
      : wake(std::move(its_wake)), agenda_(clock, store, settings) {}

  /// Has the reactor see to what follows from a change.
  const std::function<void()> wake;

  /// The lock is held for as long as the pointer lives: for a temporary, to the end of the statement.
  [[nodiscard]] std::unique_ptr<const Agenda, Unlock> read();
  /// The same, and at its end the Agenda settles.
  [[nodiscard]] std::unique_ptr<Agenda, Unlock> change(bool wakes = true);
  [[nodiscard]] std::unique_ptr<Agenda, Unlock> change_quietly() { return change(false); }

  void respond(Respond to, CommandResult result) { change()->space.respond(std::move(to), std::move(result)); }
  /// Calls `visit` for `first` up to `end`, letting go of the lock now and then.
  void in_slices(std::size_t first, std::size_t end, const std::function<void(Agenda&, std::size_t)>& visit);
  void each_slot(const std::function<void(Agenda&, Slot)>& visit);

 private:
  std::mutex mutex_;
  Agenda agenda_;
  std::atomic<int> waiting_ = 0;  ///< For the lock, to make a change.
};

}  // namespace sched::runtime
