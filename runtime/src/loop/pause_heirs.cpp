#include "loop/pause_heirs.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "sched/ast/print.hpp"

namespace sched::runtime {

bool is_made_up(std::string_view name) {
  constexpr std::string_view stem = "job-";
  return name.starts_with(stem) && name.size() >= stem.size() + 8 &&
         name.find_first_not_of("0123456789abcdef", stem.size()) == std::string_view::npos;
}

std::uint64_t action_hash(const Task& task) { return stable_hash(ast::print(task.action()->step)); }

NameMap<InheritedPause> find_pause_heirs(const Jobs& plan,
                                         const std::function<std::vector<JobRow>(bool paused)>& rows) {
  const auto is_named = [](const JobRow& row) { return row.definition.added || !is_made_up(row.definition.name); };
  std::vector<JobRow> gone = rows(true);
  std::erase_if(gone, is_named);
  if (gone.empty()) return {};
  std::set<std::string_view, NameOrder> planned;
  for (const Job& job : plan) planned.insert(job.name);
  const auto stays = [&](const JobRow& row) { return planned.contains(row.definition.name); };
  std::erase_if(gone, stays);
  if (gone.empty()) return {};

  const std::vector<JobRow> known = rows(false);
  const auto leaving = std::ranges::count_if(known, [&](const JobRow& row) { return !is_named(row) && !stays(row); });
  for (const JobRow& row : known) planned.erase(row.definition.name);
  // Each new job under the keys by which it may be an heir, from the best key to the worst.
  using Key = std::pair<int, std::uint64_t>;
  const auto keys = [](std::uint64_t action, std::uint64_t rules) {
    return std::array{Key{0, action ^ scramble(rules)}, Key{1, action}, Key{2, rules}, Key{3, 0}};
  };
  const std::size_t useful_keys = leaving == 1 && planned.size() == 1 ? 4 : 3;
  std::multimap<Key, const Job*> arrivals;
  for (const Job& job : plan) {
    if (!planned.contains(job.name)) continue;
    const auto own = keys(action_hash(*job.spec->task), stable_hash(job.spec->schedule->text().rules));
    for (std::size_t rank = 0; rank < (job.unnamed ? useful_keys : 2); ++rank) arrivals.emplace(own[rank], &job);
  }

  NameMap<InheritedPause> heirs;
  for (std::size_t rank = 0; rank < useful_keys; ++rank) {
    std::erase_if(gone, [&](const JobRow& row) {
      const Key key = keys(row.progress.action, stable_hash(row.definition.timing->schedule.rules))[rank];
      for (auto found = arrivals.lower_bound(key); found != arrivals.end() && found->first == key;) {
        const Job& heir = *found->second;
        found = arrivals.erase(found);
        if (heirs.emplace(heir.name, InheritedPause{row.definition.name, row.progress.paused_until}).second)
          return true;
      }
      return false;
    });
  }
  return heirs;
}

}  // namespace sched::runtime
