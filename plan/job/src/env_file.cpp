#include "sched/job/env_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include "sched/ast/limits.hpp"
#include "sched/os/account.hpp"
#include "sched/os/descriptor.hpp"
#include "sched/os/read_file.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/lines.hpp"
#include "sched/text/names.hpp"

namespace sched {
namespace {

/// Its line ends are as they were saved.
std::string env_file_text(const std::filesystem::path& path) {
  // Opening a named pipe would otherwise wait for its writer.
  const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
  if (struct stat status{}; file && fstat(file.get(), &status) == 0 && !S_ISREG(status.st_mode))
    throw std::runtime_error("it is not a file");
  std::string bytes;
  if (!file || !read_up_to(file.get(), limits::env_file_bytes + 1, bytes))
    throw std::runtime_error(std::generic_category().message(errno));
  if (bytes.size() > limits::env_file_bytes)
    throw std::runtime_error(fmt::format("it is over the limit of {} MiB", limits::env_file_bytes >> 20U));
  std::optional<std::string> text = decode_text(std::move(bytes));
  if (!text) throw std::runtime_error("it is not valid UTF-16: save it as UTF-8");
  if (text->find('\0') != std::string::npos)
    throw std::runtime_error("it holds a NUL byte, which no variable can: save it as UTF-8 text");
  return *std::move(text);
}

std::string with_unix_line_ends(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) != "\r\n") plain += text[at] == '\r' ? '\n' : text[at];
  }
  return plain;
}

/// `NAME=value` lines, as Docker, Compose, systemd and a shell's `export` have them. Nothing is substituted.
class Assignments {
 public:
  Assignments(std::string_view text, bool inherits) : text_(text), rest_(text), inherits_(inherits) {}

  Variables::Entries read() {
    if (const std::size_t valid = valid_size(text_); valid < text_.size()) {
      rest_.remove_prefix(valid);
      refuse("is not UTF-8");
    }
    Variables::Entries entries;
    while (!rest_.empty()) {
      skip_blanks();
      if (!is_idle(rest_)) read_assignment(entries);
      rest_.remove_prefix(std::min(line().size() + 1, rest_.size()));
    }
    return entries;
  }

 private:
  static bool is_idle(std::string_view text) {
    return text.empty() || text.front() == '\n' || text.front() == '#' || text.front() == ';';
  }
  static std::string_view leading_name(std::string_view text) {
    const auto begins = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
    const auto goes_on = [&](char c) { return begins(c) || (c >= '0' && c <= '9') || c == '.' || c == '-'; };
    if (text.empty() || !begins(text.front())) return {};
    return {text.begin(), std::ranges::find_if_not(text, goes_on)};
  }
  static std::string_view after_blanks(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
  }
  /// Without the `export` of a shell, or the `set` of a batch file.
  static std::string_view after_command(std::string_view text) {
    const std::string_view word = leading_name(text);
    const std::string_view after = after_blanks(text.substr(word.size()));
    return (word == "export" || same_name(word, "set")) && !leading_name(after).empty() ? after : text;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    const auto number = std::ranges::count(text_.substr(0, text_.size() - rest_.size()), '\n') + 1;
    throw std::runtime_error(fmt::format("line {} {}", number, cause));
  }
  [[nodiscard]] std::string_view line() const { return rest_.substr(0, rest_.find('\n')); }
  void skip_blanks() { rest_ = after_blanks(rest_); }

  void read_assignment(Variables::Entries& entries) {
    rest_ = after_command(rest_);
    std::string name{leading_name(rest_)};
    rest_.remove_prefix(name.size());
    skip_blanks();
    // To Docker, a name alone passes a variable on.
    if (!name.empty() && is_idle(rest_)) {
      if (!inherits_ || std::getenv(name.c_str()) == nullptr) refuse("has no '=', and names no variable that is set");
      return;
    }
    if (name.empty() || !rest_.starts_with('=')) refuse("is not NAME=value");
    rest_.remove_prefix(1);
    const std::string_view value = after_blanks(rest_);
    if (value.starts_with("“") || value.starts_with("‘")) refuse("has a curly quote: write \" or '");
    entries.emplace_back(std::move(name), value.starts_with('"') || value.starts_with('\'') ? quoted() : bare());
  }

  std::string quoted() {
    constexpr std::string_view escapes = "\"\\$`ntr";
    constexpr std::string_view meanings = "\"\\$`\n\t\r";
    skip_blanks();
    const char quote = rest_.front();
    std::string value;
    std::size_t at = 1;
    for (; at < rest_.size() && rest_[at] != quote; ++at) {
      const char escaped = quote == '"' && rest_[at] == '\\' && at + 1 < rest_.size() ? rest_[at + 1] : '\0';
      if (const auto known = escapes.find(escaped); known != std::string_view::npos) {
        value += meanings[known];
        ++at;
      } else if (escaped == '\n') {
        ++at;
      } else {
        value += rest_[at];
      }
    }
    if (at == rest_.size()) refuse("opens a quote that is never closed");
    rest_.remove_prefix(at + 1);
    skip_blanks();
    if (!is_idle(rest_)) refuse("has more after its closing quote");
    return value;
  }

  std::string bare() {
    std::string value;
    while (true) {
      std::string_view part = line();
      const std::size_t comment = std::min(part.find(" #"), part.find("\t#"));
      const bool continued = comment == std::string_view::npos && is_continued(part);
      value += part.substr(0, continued ? part.size() - 1 : comment);
      if (!continued) break;
      rest_.remove_prefix(part.size() + 1);
    }
    return std::string{trimmed(value)};
  }

  /// A backslash at the end joins lines for systemd, and ends a folder's path on Windows.
  [[nodiscard]] bool is_continued(std::string_view part) const {
    if (!part.ends_with('\\') || part.size() == rest_.size()) return false;
    if (part.ends_with(" \\")) return true;
    const std::string_view next = after_command(after_blanks(rest_.substr(part.size() + 1)));
    const std::string_view name = leading_name(next);
    return !is_idle(next) && (name.empty() || !after_blanks(next.substr(name.size())).starts_with('='));
  }

  std::string_view text_;
  std::string_view rest_;
  bool inherits_;  ///< The job has the scheduler's variables.
};

}  // namespace

Variables::Entries read_env_file(const EnvFile& file, const Account* account) {
  try {
    const ActingAs acting{account};
    if (std::error_code unknown; file.optional && !exists(file.path, unknown) && !unknown) return {};
    std::string text = env_file_text(file.path);
    if (file.name.empty()) return Assignments{with_unix_line_ends(text), account == nullptr}.read();
    text.erase(text.find_last_not_of("\r\n") + 1);
    return {{file.name, std::move(text)}};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot read {} from '{}': {}", file.name.empty() ? "variables" : file.name,
                                         file.written, error.what()));
  }
}

}  // namespace sched
