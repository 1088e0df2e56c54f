#include <asio/post.hpp>

#include "sched/runtime/strand.hpp"

namespace sched::runtime {

Reactor::Reactor(asio::io_context& context) : strand_(std::make_unique<Strand>(Strand{asio::make_strand(context)})) {}

Reactor::~Reactor() = default;

void Reactor::post(std::function<void()> handler) const { asio::post(strand_->executor, std::move(handler)); }

}  // namespace sched::runtime
