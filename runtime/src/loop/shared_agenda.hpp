// The Agenda behind its lock, for any thread.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <utility>

#include "loop/agenda.hpp"

namespace sched::runtime {

class SharedAgenda {
 public:
  SharedAgenda(const Clock& clock, const Store& store, const Loop::Settings& settings, std::function<void()> its_wake)
      : wake(std::move(its_wake)), agenda_(clock, store, settings) {}

  /// Has the reactor see to what follows from a change.
  const std::function<void()> wake;

  auto read(const auto& function) {
    const std::scoped_lock lock(mutex_);
    return function(std::as_const(agenda_));
  }

  void change(const auto& function) {
    change_quietly(function);
    wake();
  }

  /// Without `wake`.
  void change_quietly(const auto& function) {
    ++waiting_;
    const std::scoped_lock lock(mutex_);
    --waiting_;
    function(agenda_);
    agenda_.settle();
  }

  void handle(Submission submission);
  void respond(Respond respond, CommandResult result);
  /// Calls `visit` for `first` up to `end`, letting go of the lock now and then.
  void in_slices(std::size_t first, std::size_t end, const std::function<void(Agenda&, std::size_t)>& visit);
  void each_slot(const std::function<void(Agenda&, Slot)>& visit);
  [[nodiscard]] std::size_t slots();

 private:
  std::mutex mutex_;
  Agenda agenda_;
  std::atomic<int> waiting_ = 0;  ///< For the lock, to make a change.
};

}  // namespace sched::runtime
