#include "sched/job/variables.hpp"

#include <iterator>
#include <map>
#include <stdexcept>

#include "sched/job/env_file.hpp"
#include "sched/os/account.hpp"

namespace sched {

struct Variables::History {
  /// By the number of assignments that came before.
  using Values = std::map<std::size_t, std::string>;

  /// The last of `values` among the first `seen` assignments.
  static const std::string* latest(const Values& values, std::size_t seen) {
    const auto unseen = values.lower_bound(seen);
    return unseen == values.begin() ? nullptr : &std::prev(unseen)->second;
  }

  std::map<std::string, Values, std::less<>> names;
  std::map<std::size_t, EnvFile> files;
  std::size_t size = 0;
};

Variables::Variables(const Entries& entries, const std::vector<EnvFile>& files) {
  for (const auto& [name, value] : entries) set(name, value);
  for (const EnvFile& file : files) add(file);
}

Variables::History& Variables::own_history() {
  // The rest of the history belongs to another copy.
  if (history_ && seen_ != history_->size) history_ = Variables{entries(), files()}.history_;
  if (!history_) history_ = std::make_shared<History>();
  return *history_;
}

void Variables::set(std::string name, std::string value) {
  History& history = own_history();
  history.names[std::move(name)].emplace(history.size++, std::move(value));
  seen_ = history.size;
}

void Variables::add(EnvFile file) {
  History& history = own_history();
  history.files.emplace(history.size++, std::move(file));
  seen_ = history.size;
}

std::vector<EnvFile> Variables::files() const {
  std::vector<EnvFile> files;
  if (!history_) return files;
  for (const auto& [position, file] : history_->files) {
    if (position >= seen_) break;
    EnvFile& copy = files.emplace_back(file);
    for (const auto& [name, values] : history_->names) {
      const auto later = values.upper_bound(position);
      if (later != values.end() && later->first < seen_) copy.overridden.insert(name);
    }
  }
  return files;
}

Variables Variables::of(const Account& account) {
  Variables own;
  own.inherits_ = false;
  own.set("HOME", account.home);
  own.set("LOGNAME", account.name);
  own.set("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
  own.set("SHELL", "/bin/sh");
  own.set("USER", account.name);
  return own;
}

Variables Variables::with_files_read(std::vector<std::string>& faults, const Account* account) const {
  const std::vector<EnvFile> all = files();
  if (all.empty() && account == nullptr) return *this;
  Variables read = account != nullptr ? of(*account) : Variables{};
  for (auto& [name, value] : entries()) read.set(std::move(name), std::move(value));
  for (const EnvFile& file : all) {
    try {
      for (auto& [name, value] : read_env_file(file, account)) {
        if (!file.overridden.contains(name)) read.set(std::move(name), std::move(value));
      }
    } catch (const std::runtime_error& error) {
      faults.emplace_back(error.what());
    }
  }
  return read;
}

const std::string* Variables::find(std::string_view name) const {
  if (!history_) return nullptr;
  const auto found = history_->names.find(name);
  return found == history_->names.end() ? nullptr : History::latest(found->second, seen_);
}

Variables::Entries Variables::entries() const {
  Entries entries;
  if (!history_) return entries;
  for (const auto& [name, values] : history_->names) {
    if (const std::string* value = History::latest(values, seen_)) entries.emplace_back(name, *value);
  }
  return entries;
}

}  // namespace sched
