#include "sched/job/variables.hpp"

#include <iterator>
#include <map>

namespace sched {

struct Variables::History {
  /// By the number of assignments that came before.
  using Values = std::map<std::size_t, std::string>;

  /// The last of `values` among the first `seen` assignments.
  static const std::string* latest(const Values& values, std::size_t seen) {
    const auto unseen = values.lower_bound(seen);
    return unseen == values.begin() ? nullptr : &std::prev(unseen)->second;
  }

  void add(std::string name, std::string value) { names[std::move(name)].emplace(size++, std::move(value)); }

  std::map<std::string, Values, std::less<>> names;
  std::size_t size = 0;
};

Variables::Variables(const Entries& entries) {
  for (const auto& [name, value] : entries) set(name, value);
}

void Variables::set(std::string name, std::string value) {
  if (!history_ || seen_ != history_->size) {
    // The rest of the history, if there is one, belongs to another copy.
    auto own = std::make_shared<History>();
    for (auto& [known, text] : entries()) own->add(std::move(known), std::move(text));
    history_ = std::move(own);
  }
  history_->add(std::move(name), std::move(value));
  seen_ = history_->size;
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
