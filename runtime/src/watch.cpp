#include "sched/runtime/watch.hpp"

#include <asio/posix/basic_stream_descriptor.hpp>

#include "while_alive.hpp"

namespace sched::runtime {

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
