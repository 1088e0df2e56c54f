// What this node owns: takes over the rows that the store hands it, and gives up those that it may not or need not
// keep.
#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "loop/additions.hpp"
#include "loop/dispatcher.hpp"

namespace sched::runtime {

class NodeShare {
 public:
  NodeShare(Workspace& space, ActiveRuns& runs, RunQueues& queues, Dispatcher& dispatcher)
      : space_(space), runs_(runs), queues_(queues), dispatcher_(dispatcher) {}

  /// The rows of an answer under the present lease. Those of added jobs may go to the compiler first.
  void take_over(Update& update);
  void take_compiled(AddedRows& rows);
  /// After a renewal: lets go of what is revoked, and of the surplus.
  void give_away(Update& update);
  /// After a batch: an added job that another node took, or whose name was refused, is not this node's concern.
  void forget_unclaimed(const std::vector<Offer>& offers);

  /// The job starts nothing more here, and is released once its runs have ended.
  void leave(Slot slot, const std::string& reason);
  /// Leaves the job if this node has too many and nothing of it is running.
  void shed(Slot slot);
  /// Releases a quiet job that is leaving, and frees what it no longer needs: its entry, if it is on its way out.
  void tidy(Slot slot);
  void lose_lease();

  /// Added jobs that need a name which the plan no longer defines are kept aside.
  [[nodiscard]] const NameMap<JobRow>& unusable() const { return unusable_; }
  void drop_unusable(std::string_view name) {
    if (!unusable_.empty()) unusable_.erase(std::string{name});
  }
  /// Sends them to the compiler again.
  void retry_unusable();
  /// Has the next batch renew the lease.
  void renew();

  /// The store has answered the first load and handed over all that it has, and no row is with the compiler.
  [[nodiscard]] bool ready() const { return space_.journal.answered_loads() > 0 && compiling_ == 0 && !more_to_come_; }
  [[nodiscard]] bool started() const { return started_; }
  /// Hands a forwarded command back to the store, to be delivered again, if its job may have left this node since.
  [[nodiscard]] bool hands_back(const Submission& submission);

 private:
  /// What the rows of one answer share.
  struct Adoption {
    Binder binder;
    std::vector<JobId> releasing;  ///< Sorted.
    std::unordered_map<std::uint64_t, std::shared_ptr<const Schedule>> restored;
  };

  [[nodiscard]] Adoption begin_adoption();
  [[nodiscard]] Restore restorer(Adoption& adoption) const;
  [[nodiscard]] bool is_outdated(const JobRow& row, std::optional<Slot> slot, const Adoption& adoption) const;
  void adopt(std::optional<Slot> slot, JobRow row, Adoption& adoption);
  void settle(const JobRow& row, Adoption& adoption);
  void report(std::vector<RunRecord> interrupted);
  void compile(AddedRows rows);
  void go_on();
  void release(JobId row);
  [[nodiscard]] bool may_have_left(const Command& command, std::uint64_t since) const;

  Workspace& space_;
  ActiveRuns& runs_;
  RunQueues& queues_;
  Dispatcher& dispatcher_;
  NameMap<JobRow> unusable_;
  std::size_t compiling_ = 0;
  std::size_t surplus_ = 0;        ///< The jobs that are still to be given to other nodes.
  std::uint64_t released_in_ = 0;  ///< The sequence of the latest batch that releases a row.
  std::uint64_t rejoined_in_ = 0;  ///< That of the latest that takes a new lease.
  bool more_to_come_ = false;
  bool started_ = false;  ///< It has been ready.
};

}  // namespace sched::runtime
