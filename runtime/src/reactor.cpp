// What a reactor waits for, on Asio: posted handlers, timers and descriptors.
#include <algorithm>
#include <asio/bind_executor.hpp>
#include <asio/posix/basic_stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>

#include "sched/runtime/strand.hpp"
#include "sched/runtime/watch.hpp"

namespace sched::runtime {
namespace {

using ContextExecutor = asio::io_context::executor_type;

/// A handler for Asio that runs on the strand, unless `owner` has gone by then.
auto while_alive(const Reactor::Strand& strand, std::weak_ptr<void> owner, std::function<void()> handler) {
  return asio::bind_executor(strand.executor,
                             [owner = std::move(owner), handler = std::move(handler)](const std::error_code&) {
                               if (!owner.expired()) handler();
                             });
}

class SteadyWait final : public Timer {
 public:
  SteadyWait(const Reactor::Strand& strand, std::chrono::milliseconds wait, std::function<void()> handler)
      : timer_(std::make_shared<AsioTimer>(strand.executor.get_inner_executor())) {
    constexpr std::chrono::milliseconds longest = std::chrono::years{200};  // Nanoseconds overflow at 292 years.
    timer_->expires_after(std::clamp(wait, std::chrono::milliseconds{}, longest));
    timer_->async_wait(while_alive(strand, timer_, std::move(handler)));
  }

 private:
  using AsioTimer = asio::basic_waitable_timer<std::chrono::steady_clock, asio::wait_traits<std::chrono::steady_clock>,
                                               ContextExecutor>;
  std::shared_ptr<AsioTimer> timer_;
};

}  // namespace

Reactor::Reactor(asio::io_context& context) : strand_(std::make_unique<Strand>(Strand{asio::make_strand(context)})) {}

Reactor::~Reactor() = default;

void Reactor::post(std::function<void()> handler) const { asio::post(strand_->executor, std::move(handler)); }

std::unique_ptr<Timer> Reactor::after(std::chrono::milliseconds wait, std::function<void()> handler) const {
  return std::make_unique<SteadyWait>(*strand_, wait, std::move(handler));
}

struct Watch::State {
  State(const Reactor::Strand& on, int number) : strand(on), descriptor(on.executor.get_inner_executor(), number) {}
  Reactor::Strand strand;
  asio::posix::basic_stream_descriptor<ContextExecutor> descriptor;
};

Watch::Watch(Reactor& reactor, int descriptor) : state_(std::make_shared<State>(reactor.strand(), descriptor)) {}

Watch::~Watch() { state_->descriptor.release(); }

void Watch::wait(For what, std::function<void()> handler) {
  using Base = asio::posix::descriptor_base;
  state_->descriptor.async_wait(what == For::reading ? Base::wait_read : Base::wait_write,
                                while_alive(state_->strand, state_, std::move(handler)));
}

}  // namespace sched::runtime
