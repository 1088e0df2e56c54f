#include "sched/os/read_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "sched/os/descriptor.hpp"

namespace sched {

bool read_up_to(int descriptor, std::size_t most, std::string& text) {
  std::array<char, 1U << 16U> block;
  while (text.size() < most) {
    if (text.size() == text.capacity()) text.reserve(std::max<std::size_t>(2 * text.size(), 4096));
    const std::size_t room = std::min(most, text.capacity()) - text.size();
    const ssize_t count = read(descriptor, block.data(), std::min(block.size(), room));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) text.append(block.data(), static_cast<std::size_t>(count));
  }
  return true;
}

std::optional<std::string> read_top(const std::filesystem::path& file, std::size_t most) {
  const Descriptor opened{open(file.c_str(), O_RDONLY | O_CLOEXEC)};
  std::string top;
  if (!opened || !read_up_to(opened.get(), most, top)) return std::nullopt;
  return top;
}

}  // namespace sched
