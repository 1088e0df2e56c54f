#include "files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <new>
#include <set>
#include <system_error>
#include <tuple>
#include <utility>

#include "sched/ast/limits.hpp"
#include "sched/grammar/crontab.hpp"
#include "sched/os/account.hpp"
#include "sched/os/descriptor.hpp"
#include "sched/os/file_system.hpp"
#include "sched/os/read_file.hpp"
#include "sched/text/lines.hpp"

namespace sched::plan {
namespace {

namespace fs = std::filesystem;

/// How near its top a script must say its schedule.
constexpr std::size_t script_top_bytes = 8192;

/// With those of a byte order mark.
constexpr std::string_view blank_bytes = " \t\r\n\xEF\xBB\xBF";

std::string too_large() { return fmt::format("the plan is over the limit of {} MiB", limits::plan_bytes >> 20U); }

/// Reads on, and keeps nothing.
bool holds_more_than(int descriptor, std::size_t bytes) {
  for (std::string block; read_up_to(descriptor, 1U << 16U, block) && !block.empty(); block.clear()) {
    if (block.size() > bytes) return true;
    bytes -= block.size();
  }
  return false;
}

bool is_plan_name(const fs::path& path) { return same_name(path.extension().string(), ".sched"); }

/// Editors and package managers leave copies, run bit and all, which must not become second jobs.
bool is_leftover(std::string_view name) {
  constexpr auto endings =
      std::to_array<std::string_view>({"~", "#", ".bak", ".old", ".orig", ".rej", ".swp", ".tmp", ".dpkg-old",
                                       ".dpkg-new", ".dpkg-dist", ".dpkg-tmp", ".rpmnew", ".rpmsave"});
  return name.starts_with('.') || std::ranges::any_of(endings, [name](auto end) { return name.ends_with(end); });
}

/// Whether a folder's file is read for its name alone. As in /etc/cron.d, a name with a dot is no crontab.
bool is_wanted(const fs::path& path, bool crontabs) {
  return crontabs ? !path.has_extension() || path.extension() == ".crontab" : is_plan_name(path);
}

bool is_executable(const struct stat& status) { return (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0; }

/// A scheduler's state, or a file beside it. Closing one in the scheduler's process would let go of its locks.
bool is_state_file(std::string path) {
  if (path.ends_with("-lock") || path.ends_with("-shm") || path.ends_with("-wal")) path.resize(path.rfind('-'));
  return is_present(path + "-lock");
}

/// The whole lines of a script's top, before any data that it carries.
std::string_view script_top(std::string_view text) {
  const std::size_t most = std::min(script_top_bytes, text.substr(0, script_top_bytes).find('\0'));
  return text.size() <= most ? text : text.substr(0, text.find_last_of("\r\n", most) + 1);
}

bool schedules_itself(std::string_view top) { return !grammar::find_schedule_lines(top).empty(); }

bool schedules_itself_in_utf16(std::string top) {
  const bool marked = top.starts_with("\xFF\xFE") || top.starts_with("\xFE\xFF");
  if (std::erase(top, '\0') == 0 || !(marked || top.starts_with("#!"))) return false;
  return schedules_itself(std::string_view{top}.substr(marked ? 2 : 0));
}

/// Whether it starts with a `#!` line that names a program other than sched.
bool names_interpreter(std::string_view text) {
  text = without_bom(text);
  const std::string_view line = take_line(text);
  return line.starts_with("#!") && !line.ends_with("sched") && !line.ends_with("sched run");
}

bool names_descriptor(const std::string& path) {
  return path == "/dev/stdin" || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

class Gatherer {
 public:
  explicit Gatherer(const Settings& settings) : settings_{settings} {}

  void add(Input input) {
    struct stat status{};
    if (input.kind == Input::Kind::text) {
      keep({{std::move(input.name), std::move(input.text)}, settings_.folder});
    } else if (stat(input.name.c_str(), &status) != 0) {
      reports_.push_back(unreadable(input.name));
    } else if (S_ISDIR(status.st_mode)) {
      add_folder(input.name);
    } else {
      add_file(input.name, status);
    }
  }

  Texts take() { return Texts{std::move(texts_), std::move(reports_)}; }

 private:
  bool admit(const fs::path& path) {
    auto fault = why_unfit_for_root(path, settings_);
    if (fault) reports_.push_back({.file = path.string(), .message = *fault, .hint = unfit_hint});
    return !fault;
  }

  void keep(Text text) {
    if (text.source.text.size() > limits::plan_bytes - bytes_)
      return reports_.push_back({.file = text.source.name, .message = too_large()});
    if (settings_.crontab) text.kind = Text::Kind::crontab;
    bytes_ += text.source.text.size();
    texts_.push_back(std::move(text));
  }

  /// A file that is reached twice, as `jobs/` and `jobs/a.sched`, would otherwise run its unnamed jobs twice.
  void keep_once(const fs::path& path, const struct stat& status, std::string content, bool script) {
    if (!seen_.emplace(status.st_dev, status.st_ino, script ? path.filename().string() : "").second) return;
    std::error_code no_working_folder;
    fs::path folder = fs::weakly_canonical(fs::absolute(path, no_working_folder).parent_path(), no_working_folder);
    const bool filled = content.find_first_not_of(blank_bytes) != std::string::npos;
    if (script) content.resize(script_top(content).size());
    const bool on_disk = is_on_disk(path);
    keep({.source = {path.string(), std::move(content)},
          .folder = on_disk ? folder : settings_.folder,
          .fills_file = filled,
          .kind = script ? Text::Kind::script : Text::Kind::plan,
          .file = on_disk ? folder / path.filename() : fs::path{}});
  }

  void add_file(const fs::path& path, const struct stat& status) {
    if (!S_ISCHR(status.st_mode) && !admit(path)) return;
    const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    if (!file) return reports_.push_back(unreadable(path));
    std::string content;
    if (auto fault = read_text(file.get(), content)) return reports_.push_back({.file = path, .message = *fault});
    const bool script = !settings_.crontab && !is_plan_name(path) && names_interpreter(content) &&
                        schedules_itself(script_top(content));
    keep_once(path, status, std::move(content), script);
  }

  void add_if_script(const fs::path& path, const struct stat& status) {
    const bool executable = is_executable(status);
    if (!executable && is_state_file(path)) return;
    auto top = read_top(path, script_top_bytes + 1);
    if (!top) {
      if (executable) warn(path, "cannot read it, so it is not a job: " + last_cause());
    } else if (schedules_itself(script_top(*top))) {
      if (executable) {
        if (admit(path)) keep_once(path, status, *std::move(top), true);
      } else if (names_interpreter(*top)) {
        warn(path, "it sets a schedule but is not executable, so it is not a job", "chmod +x");
      }
    } else if (schedules_itself_in_utf16(*top)) {
      warn(path, "it sets a schedule but is UTF-16, not UTF-8, so it is not a job");
    }
  }

  void warn(const fs::path& path, std::string message, std::string_view fix = {}) {
    reports_.push_back({.severity = Severity::warning,
                        .file = path.string(),
                        .message = std::move(message),
                        .hint = fix.empty() ? "" : fmt::format("{} {}", fix, path.string())});
  }

  void add_folder(const fs::path& folder) {
    if (!admit(folder)) return;
    std::error_code error;
    const std::vector<fs::path> paths = list_folder(folder, error);
    if (error) return reports_.push_back(unreadable(folder, error.value()));
    for (const fs::path& path : paths) {
      const bool wanted = is_wanted(path, settings_.crontab.has_value());
      struct stat status{};
      if (stat(path.c_str(), &status) != 0) {
        if (wanted) reports_.push_back(unreadable(path));
      } else if (S_ISREG(status.st_mode) && wanted) {
        add_file(path, status);
      } else if (S_ISREG(status.st_mode) && !settings_.crontab) {
        add_if_script(path, status);
      }
    }
  }

  const Settings& settings_;
  Reports reports_;
  std::vector<Text> texts_;
  std::size_t bytes_ = 0;
  std::set<std::tuple<dev_t, ino_t, std::string>> seen_;
};

}  // namespace

std::vector<fs::path> list_folder(const fs::path& folder, std::error_code& error) {
  std::vector<fs::path> paths;
  for (fs::directory_iterator entry{folder, error}; !error && entry != end(entry); entry.increment(error)) {
    if (!is_leftover(entry->path().filename().native())) paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}

bool is_on_disk(const fs::path& path) {
  if (names_descriptor(path)) return false;
  std::error_code missing;
  const fs::file_status status = fs::status(path, missing);
  return fs::is_regular_file(status) || fs::is_directory(status);
}

std::optional<std::string> why_unfit_for_root(const fs::path& path, const Settings& settings) {
  if (!settings.is_for_running() || !is_root() || names_descriptor(path)) return std::nullopt;
  const auto how = how_others_can_write(path);
  if (!how) return std::nullopt;
  return "as root, sched refuses a plan that others can write to: " + printable(*how);
}

bool is_blank(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  for (char byte = 0; stream.get(byte);) {
    if (blank_bytes.find(byte) == std::string_view::npos) return false;
  }
  return stream.eof();
}

std::vector<fs::path> job_files(const fs::path& folder, bool crontabs) {
  std::error_code gone;
  std::vector<fs::path> paths = list_folder(folder, gone);
  std::erase_if(paths, [crontabs](const fs::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return true;
    return !is_wanted(path, crontabs) && (crontabs || !is_executable(status));
  });
  return paths;
}

std::string last_cause(int error) { return lower_case(std::generic_category().message(error)); }

Report unreadable(const fs::path& file, int error) {
  return {.file = file, .message = "cannot read it: " + last_cause(error)};
}

std::optional<std::string> read_text(int descriptor, std::string& text) {
  if (struct stat status{}; fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    if (static_cast<std::size_t>(status.st_size) > limits::plan_bytes) return too_large();
    text.reserve(static_cast<std::size_t>(status.st_size) + 1);
  }
  try {
    if (!read_up_to(descriptor, limits::plan_bytes, text)) return "cannot read it: " + last_cause();
  } catch (const std::bad_alloc&) {
    // More memory would not help an input that is over the limit.
    const std::size_t room = limits::plan_bytes - std::exchange(text, {}).size();
    if (!holds_more_than(descriptor, room)) throw;
    return too_large();
  }
  return text.size() == limits::plan_bytes && holds_more_than(descriptor, 0) ? std::optional{too_large()}
                                                                             : std::nullopt;
}

Texts gather(std::vector<Input> inputs, const Settings& settings) {
  Gatherer gatherer{settings};
  for (Input& input : inputs) gatherer.add(std::move(input));
  return gatherer.take();
}

}  // namespace sched::plan
