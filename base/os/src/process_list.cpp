#include "sched/os/process_list.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <charconv>
#include <ctime>
#include <memory>

namespace sched {
namespace {

/// 0 unless the text starts with a number.
template <class Number>
Number leading_number(std::string_view text) {
  Number number{};
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// Empty if the process has gone.
std::string read_entry(const Descriptor& process, const char* name) {
  const Descriptor file{openat(process.get(), name, O_RDONLY | O_CLOEXEC)};
  std::array<char, 4096> text;
  const ssize_t size = read(file.get(), text.data(), text.size());
  return {text.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

ProcessMark read_mark(const Descriptor& process) {
  constexpr std::string_view label = "Max file locks";
  const std::string limits = read_entry(process, "limits");
  const std::size_t line = limits.find(label);
  if (line == std::string::npos) return ProcessMark::none;
  const std::string_view soft = std::string_view{limits}.substr(limits.find_first_not_of(' ', line + label.size()));
  return ProcessMark{leading_number<std::uint64_t>(soft)};
}

std::optional<ProcessInfo> read_process(const Descriptor& process) {
  // The mark first: a child is marked after it has left its parent's session, and must not be seen marked inside it.
  const ProcessMark mark = read_mark(process);
  const std::string stat = read_entry(process, "stat");
  const std::size_t name_end = stat.rfind(") ");
  if (name_end == std::string::npos) return std::nullopt;
  std::array<std::string_view, 23> fields;  // Each from its start to the line's end, numbered as in proc(5).
  fields[3] = std::string_view{stat}.substr(name_end + 2);
  for (std::size_t i = 4; i < fields.size(); ++i) fields[i] = fields[i - 1].substr(fields[i - 1].find(' ') + 1);
  const bool zombie = fields[3].starts_with('Z') || fields[3].starts_with('X');
  return ProcessInfo{.pid = leading_number<pid_t>(stat),
                     .parent = leading_number<pid_t>(fields[4]),
                     .group = leading_number<pid_t>(fields[5]),
                     .session = leading_number<pid_t>(fields[6]),
                     .started = Uptime{leading_number<std::int64_t>(fields[22]) * 1000 / sysconf(_SC_CLK_TCK)},
                     .mark = mark,
                     .exited = zombie && leading_number<int>(fields[20]) <= 1};  // Else other threads go on.
}

}  // namespace

Uptime uptime() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::floor<Uptime>(std::chrono::seconds{now.tv_sec} + std::chrono::nanoseconds{now.tv_nsec});
}

std::optional<std::vector<ProcessInfo>> list_processes() {
  std::error_code missing;
  if (std::filesystem::read_symlink("/proc/self", missing) != std::to_string(getpid())) return std::nullopt;
  const auto close_folder = [](DIR* folder) { closedir(folder); };
  const std::unique_ptr<DIR, decltype(close_folder)> folder{opendir("/proc")};
  if (!folder) return std::nullopt;
  std::vector<ProcessInfo> processes;
  while (const dirent* entry = readdir(folder.get())) {
    if (leading_number<pid_t>(entry->d_name) == 0) continue;
    const Descriptor process{openat(dirfd(folder.get()), entry->d_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (const auto info = read_process(process)) processes.push_back(*info);
  }
  return processes;
}

}  // namespace sched
