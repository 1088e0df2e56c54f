// What one job's runs mean for the jobs that are `after` it, beyond the gate: runs that carry on to them, and the start
// and the count of runs that a job with no schedule of its own takes from its leader.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "loop/run_queues.hpp"

namespace sched::runtime {

class Pipelines {
 public:
  Pipelines(Workspace& space, Gate& gate, RunQueues& queues) : space_(space), gate_(gate), queues_(queues) {}

  /// Passes news around until no run at the gate can be decided.
  void settle();
  /// Takes its share of the store's answer, once the adopted rows are in.
  void committed(const PendingBatch& sent, Update& update);
  /// Looks again at the jobs that this node waits for and does not own.
  void poll();

 private:
  /// The due times, from the first up to the second, that pair with an occurrence.
  using Reach = std::pair<Instant, Instant>;
  struct Hop {
    Slot slot{};
    Instant due;
    std::optional<Reach> reach;  ///< Empty if it carries on only to followers.
  };
  /// A job's occurrences as its history had them when a rerun was claimed. Its timeline may have been edited since.
  struct Past {
    std::vector<std::pair<Instant, Instant>> records;  ///< The first and the last due time of each.
    Instant horizon;
  };

  void carry_on(const CarryOn& source);
  [[nodiscard]] std::optional<Reach> reach_of_rerun(Slot slot, Instant due) const;
  [[nodiscard]] std::vector<Hop> hops_to(Slot slot, const Hop& from, bool backfilled) const;
  void send(Slot slot, CarriedRun run);
  void receive(const std::vector<InboxItem>& inbox);
  void prepare_rerun(Slot source);
  void take_past(const LookupResult& found);
  void take_start(const JobRow& row);
  void align_followers();
  void align(Slot follower, const Progress& leader);
  void align_pushed(Slot follower, const Progress& leader);

  Workspace& space_;
  Gate& gate_;
  RunQueues& queues_;
  NameMap<std::set<Slot>> unaligned_;  ///< Followers, by leader.
  std::map<Slot, Past> pasts_;         ///< Of the jobs with downstreams that have been rerun.
};

}  // namespace sched::runtime
