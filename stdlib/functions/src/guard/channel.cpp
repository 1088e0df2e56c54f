#include "guard/channel.hpp"

#include <sys/socket.h>

#include <cerrno>

#include "sched/os/read_file.hpp"

namespace sched::functions {

void GuardChannel::queue(const GuardMessage& message) {
  unsent_.append(reinterpret_cast<const char*>(&message), sizeof message);
}

void GuardChannel::flush() {
  if (unsent_.empty()) return;
  const ssize_t sent = send(descriptor(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
  if (sent >= 0) unsent_.erase(0, static_cast<std::size_t>(sent));
  if (sent < 0 && errno == EPIPE) unsent_.clear();
}

std::vector<GuardMessage> GuardChannel::receive() {
  closed_ = read_up_to(descriptor(), received_.max_size(), received_) || errno == ECONNRESET;
  std::vector<GuardMessage> messages(received_.size() / sizeof(GuardMessage));
  const std::size_t whole = messages.size() * sizeof(GuardMessage);
  received_.erase(0, received_.copy(reinterpret_cast<char*>(messages.data()), whole));
  return messages;
}

}  // namespace sched::functions
