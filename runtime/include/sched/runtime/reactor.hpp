// Where the runtime's handlers run: one at a time, on a strand of an Asio context.
//
// Whatever lives on a reactor is used only from its handlers. It may be destroyed there, or while the context is not
// running, with handlers still pending: those then do nothing.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace asio {
class io_context;
}

namespace sched::runtime {

/// Destroying it cancels the wait, also from inside its own handler.
class Timer {
 public:
  virtual ~Timer() = default;
};

class Reactor {
 public:
  /// Defined in strand.hpp, for the few files that use Asio themselves.
  struct Strand;

  explicit Reactor(asio::io_context& context);
  ~Reactor();

  /// From any thread.
  void post(std::function<void()> handler) const;
  [[nodiscard]] std::unique_ptr<Timer> after(std::chrono::milliseconds wait, std::function<void()> handler) const;
  [[nodiscard]] Strand& strand() const { return *strand_; }

 private:
  std::unique_ptr<Strand> strand_;
};

}  // namespace sched::runtime
