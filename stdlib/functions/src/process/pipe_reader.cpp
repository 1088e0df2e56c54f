#include "process/pipe_reader.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

namespace sched::functions {
namespace {

constexpr std::size_t read_bytes = std::size_t{64} << 10;
/// As large as a process can make its pipe.
constexpr std::size_t largest_pipe = std::size_t{1} << 20;

}  // namespace

PipeReader::PipeReader(const Services& services, Descriptor pipe, runtime::Stream stream, runtime::Step& step)
    : services_(services), pipe_(std::move(pipe)), stream_(stream), step_(&step), job_(step.request().job) {}

void PipeReader::listen() {
  if (!open()) return;
  if (!watch_) watch_.emplace(services_.reactor, pipe_.get());
  watch_->wait(runtime::Watch::For::reading, [this] {
    const auto resume = [weak = weak_from_this(), mailbox = services_.mailbox] {
      mailbox->post([weak] {
        if (const auto self = weak.lock()) self->listen();
      });
    };
    if (services_.output.hold_back(stream_, resume)) return;
    read_some();
    listen();
  });
}

void PipeReader::leave_step() {
  // Bounded, since a background child may fill the pipe as fast as it is emptied.
  for (std::size_t reads = 0; reads <= largest_pipe / read_bytes && open() && read_some();) ++reads;
  end_line();
  step_ = nullptr;
}

bool PipeReader::read_some() {
  std::array<char, read_bytes> buffer;
  const ssize_t size = read(pipe_.get(), buffer.data(), buffer.size());
  if (size > 0) {
    const std::string_view bytes{buffer.data(), static_cast<std::size_t>(size)};
    if (step_ != nullptr) step_->keep(stream_, bytes);
    show(bytes);
  } else if (size == 0 || errno != EAGAIN) {
    end_line();
    watch_.reset();
    pipe_ = {};
  }
  return size > 0;
}

void PipeReader::show(std::string_view bytes) {
  const std::string lines = runtime::whole_lines(open_line_, bytes);
  if (lines.empty()) return;
  if (step_ != nullptr) {
    step_->show(stream_, lines);
  } else {
    services_.output.write(job_, stream_, lines);
  }
}

void PipeReader::end_line() {
  if (!open_line_.empty()) show("\n");
}

}  // namespace sched::functions
