#include "guard/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>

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
  std::array<char, 4096> buffer;
  ssize_t size = 0;
  while ((size = recv(descriptor(), buffer.data(), buffer.size(), 0)) > 0) {
    received_.append(buffer.data(), static_cast<std::size_t>(size));
  }
  closed_ = size == 0 || errno == ECONNRESET;
  std::vector<GuardMessage> messages(received_.size() / sizeof(GuardMessage));
  const std::size_t whole = messages.size() * sizeof(GuardMessage);
  received_.erase(0, received_.copy(reinterpret_cast<char*>(messages.data()), whole));
  return messages;
}

}  // namespace sched::functions
