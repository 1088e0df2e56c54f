#include "runner/default_state.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <set>
#include <sstream>
#include <system_error>
#include <unordered_map>

#include "sched/control/discovery.hpp"
#include "sched/os/private_folder.hpp"
#include "sched/store/open.hpp"
#include "sched/text/names.hpp"

namespace sched::cli {
namespace {

namespace fs = std::filesystem;
using runtime::StoreError;

[[noreturn]] void fail_on_log(const fs::path& log, int error) {
  throw StoreError(error == ENOSPC || error == EDQUOT ? StoreError::Kind::passing : StoreError::Kind::lasting,
                   fmt::format("cannot use {}: {}", log.string(), std::generic_category().message(error)));
}

[[noreturn]] void refuse_file(std::string_view file, std::int64_t holder) {
  throw StoreError(StoreError::Kind::lasting,
                   fmt::format("{} is in use by another scheduler ({})", file,
                               holder > 0 ? fmt::format("process {}", holder) : "in another process namespace"));
}

std::int64_t key_of(const std::string& path) { return static_cast<std::int64_t>(stable_hash(path) >> 2U); }

struct flock byte_lock(std::int64_t byte, short type) {
  struct flock lock{};
  lock.l_type = type;
  lock.l_start = byte;
  lock.l_len = 1;
  return lock;
}

void make_last(std::vector<std::string>& homes, const std::string& home) {
  std::erase(homes, home);
  homes.push_back(home);
}

/// The files that a scheduler of these plans reads now.
std::set<std::string> files_of(const std::vector<std::string>& plans) {
  std::set<std::string> files(plans.begin(), plans.end());
  for (const std::string& folder : plans) {
    for (const bool crontabs : {false, true}) {
      for (const fs::path& file : plan::job_files(folder, crontabs))
        files.insert(control::canonical_path(file.string()));
    }
  }
  return files;
}

}  // namespace

DefaultState::DefaultState(std::vector<std::string> paths)
    : paths_(std::move(paths)),
      location_(control::default_state(paths_)),
      name_(location_.filename()),
      log_path_(location_.parent_path() / "files.log") {}

void DefaultState::lock(const plan::Plan& plan) {
  std::vector<LockedFile> files;
  for (const plan::JobFile& source : plan.job_sources) {
    const std::string shown = source.path.string();
    const std::string canonical = control::canonical_path(shown);
    files.push_back({shown, canonical, key_of(canonical), key_of(control::typed_path(shown))});
  }
  const std::scoped_lock guard(mutex_);
  if (!std::ranges::equal(files, files_, [](const LockedFile& a, const LockedFile& b) {
        return a.key == b.key && a.typed_key == b.typed_key;
      })) {
    lock_files(std::move(files));
  }
}

void DefaultState::lock_files(std::vector<LockedFile> files) {
  try {
    if (!log_) make_private_folder(log_path_.parent_path());
  } catch (const std::system_error& error) {
    fail_on_log(log_path_.parent_path(), error.code().value());
  }
  if (!log_) log_ = Descriptor(::open(log_path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!log_) fail_on_log(log_path_, errno);

  const auto unlock = [this](const std::vector<LockedFile>& all, const std::vector<LockedFile>& but) {
    std::set<PathKey> kept;
    for (const LockedFile& file : but) kept.insert(file.key);
    for (const LockedFile& file : all) {
      struct flock lock = byte_lock(file.key, F_UNLCK);
      if (!kept.contains(file.key)) ::fcntl(log_.get(), F_SETLK, &lock);
    }
  };
  try {
    for (const LockedFile& file : files) {
      for (struct flock lock{}; ::fcntl(log_.get(), F_SETLK, &(lock = byte_lock(file.key, F_WRLCK))) != 0;) {
        if ((errno != EACCES && errno != EAGAIN) || ::fcntl(log_.get(), F_GETLK, &lock) != 0)
          fail_on_log(log_path_, errno);
        if (lock.l_type != F_UNLCK) refuse_file(file.shown, lock.l_pid);
      }
    }
    find_homes(files);
    find_earlier_homes(files);
  } catch (const std::runtime_error&) {
    unlock(files, files_);
    throw;
  }
  unlock(files_, files);
  files_ = std::move(files);
}

/// A line of the log is a key and the name of a state file.
void DefaultState::find_homes(std::vector<LockedFile>& files) const {
  std::string text(static_cast<std::size_t>(std::max<off_t>(::lseek(log_.get(), 0, SEEK_END), 0)), '\0');
  if (::pread(log_.get(), text.data(), text.size(), 0) < 0) fail_on_log(log_path_, errno);
  std::unordered_multimap<PathKey, LockedFile*> by_key;
  for (LockedFile& file : files) by_key.insert({{file.key, &file}, {file.typed_key, &file}});
  std::unordered_map<PathKey, bool> is_here;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    PathKey key = 0;
    std::string home;
    // A crash may have cut a line short.
    if (!line.ends_with(".db") || !(std::istringstream(line) >> key >> home)) continue;
    for (auto [at, end] = by_key.equal_range(key); at != end; ++at) {
      make_last(at->second->homes, home);
      is_here[key] = home == name_;
    }
  }
  for (LockedFile& file : files) file.noted = is_here[file.key] && is_here[file.typed_key];
}

/// For files that the log does not know. An earlier release may have run them, or be running them.
void DefaultState::find_earlier_homes(std::vector<LockedFile>& files) const {
  std::vector<LockedFile*> unknown;
  for (LockedFile& file : files) {
    if (file.homes.empty()) unknown.push_back(&file);
  }
  if (unknown.empty()) return;
  for (LockedFile* file : unknown) {
    for (const std::string& alone : {fs::absolute(file->shown).parent_path().string(), file->shown}) {
      const fs::path state = control::default_state({&alone, 1});
      if (std::error_code absent; fs::exists(state, absent)) make_last(file->homes, state.filename());
    }
    if (std::error_code absent; fs::exists(location_, absent)) make_last(file->homes, name_);
  }
  std::vector<control::Sighting> users = control::default_state_users();
  std::ranges::reverse(users);
  for (const control::Sighting& user : users) {
    const std::set<std::string> theirs = files_of(user.identity.plans);
    for (LockedFile* file : unknown) {
      if (!theirs.contains(file->canonical)) continue;
      if (user.pid != 0 && user.pid != ::getpid()) refuse_file(file->shown, user.pid);
      make_last(file->homes, fs::path(user.identity.state).filename());
    }
  }
}

void DefaultState::take_over(const plan::Plan& plan, runtime::Store& store) {
  lock(plan);
  const std::scoped_lock guard(mutex_);
  const std::map<std::size_t, std::string> names_alone(plan.names_alone.begin(), plan.names_alone.end());
  std::map<Homes, std::vector<std::pair<std::string, std::string>>> jobs_by_homes;
  for (std::size_t index = 0; index < files_.size(); ++index) {
    const plan::JobFile& source = plan.job_sources[index];
    const Homes& homes = files_[index].homes;
    if (std::ranges::count(homes, name_) == std::ssize(homes)) continue;
    auto& jobs = jobs_by_homes[homes];
    for (std::size_t at = source.first; at < source.first + source.count; ++at) {
      jobs.emplace_back(plan.jobs[at].name, names_alone.contains(at) ? names_alone.at(at) : "");
    }
  }
  for (const auto& [homes, jobs] : jobs_by_homes) {
    const auto here = std::ranges::find(homes, name_);
    for (auto home = homes.begin(); home != homes.end(); ++home) {
      if (home == here) continue;
      store::import_jobs(store, {location_.parent_path() / *home, jobs, here == homes.end() || home > here});
    }
  }
  note_home();
}

void DefaultState::note_home() {
  control::remember_default_state(paths_);
  std::string lines;
  for (LockedFile& file : files_) {
    if (file.noted) continue;
    make_last(file.homes, name_);
    for (const PathKey key : std::set{file.key, file.typed_key}) {
      for (const std::string& home : file.homes) lines += fmt::format("\n{} {}", key, home);
    }
  }
  errno = ENOSPC;  // What a short write means.
  if (!lines.empty() &&
      (::write(log_.get(), lines.data(), lines.size()) != std::ssize(lines) || ::fdatasync(log_.get()) != 0)) {
    fail_on_log(log_path_, errno);
  }
  for (LockedFile& file : files_) file.noted = true;
}

void DefaultState::renew() {
  const std::scoped_lock guard(mutex_);
  if (struct stat status{}; ::fstat(log_.get(), &status) == 0 && status.st_nlink > 0) return;
  log_ = {};
  lock_files(files_);
  note_home();
}

}  // namespace sched::cli
