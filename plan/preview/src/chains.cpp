#include "sched/preview/chains.hpp"

#include <deque>
#include <utility>

namespace sched {
namespace {

bool waits_for_none(const Job& job) { return job.spec->links().upstreams.empty(); }

class ChainPainter {
 public:
  explicit ChainPainter(const Jobs& jobs) {
    for (const Job& job : jobs) {
      for (const std::string& upstream : job.spec->links().upstreams) downstreams_[upstream].push_back(&job);
    }
    for (const Job& job : jobs) {
      if (waits_for_none(job) && downstreams_.contains(job.name)) roots_.push_back(&job);
    }
  }

  std::vector<std::string> paint() && {
    for (; !roots_.empty(); roots_.pop_front()) {
      const Job& root = *roots_.front();
      lines_.push_back(root.name + (waits_for_none(root) ? ": " + root.spec->schedule->canonical() : " (continued)"));
      paint_below(root, "", 1);
    }
    return std::move(lines_);
  }

 private:
  static constexpr int deepest = 20;

  void paint_below(const Job& job, const std::string& indent, int depth) {
    const std::vector<const Job*>& below = downstreams_.at(job.name);
    for (const Job* const& next : below) {
      const bool last = &next == &below.back();
      std::string& line = lines_.emplace_back(indent + (last ? "└─ " : "├─ ") + next->name);
      if (std::exchange(seen_[next->name], true)) {
        line += " (see above)";
        continue;
      }
      if (!next->spec->links().follows()) line += ": " + next->spec->schedule->canonical();
      if (!downstreams_.contains(next->name)) continue;
      if (depth == deepest) {
        line += " (continued below)";
        roots_.push_back(next);
      } else {
        paint_below(*next, indent + (last ? "   " : "│  "), depth + 1);
      }
    }
  }

  NameMap<std::vector<const Job*>> downstreams_;
  NameMap<bool> seen_;
  std::deque<const Job*> roots_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> draw_chains(const Jobs& jobs) { return ChainPainter{jobs}.paint(); }

}  // namespace sched
