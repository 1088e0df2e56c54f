// One batch of one node.
#pragma once

#include <map>

#include "postgres/admission.hpp"
#include "postgres/ownership_cache.hpp"
#include "sql/tables.hpp"

namespace sched::store::postgres {

template <class Item, class Function>
void in_chunks(const std::vector<Item>& items, std::size_t size, const Function& function) {
  for (std::size_t first = 0; first < items.size(); first += size) {
    function(std::span(items).subspan(first, std::min(size, items.size() - first)));
  }
}

/// What a node carries from one batch to the next, beside its OwnershipCache.
struct Node {
  std::string name;
  Duration lease_length{};
  std::int64_t lease = 0;
  Pruner pruner;
  bool zone_admitted = false;
  std::int64_t plan = -1;  ///< `replaced` of sched_plan, when this node's plan was admitted.
  bool leaving = false;
  // As the other nodes last saw it.
  std::int64_t jobs = -1;
  bool willing = false;
  bool all_finished = false;
};

/// Does everything between BEGIN and COMMIT.
class NodeTransaction {
 public:
  NodeTransaction(ServerSession& connection, Node& node, OwnershipCache& cache, const OpenOptions& options)
      : connection_(connection), node_(node), cache_(cache), options_(options) {}

  Update apply(const Batch& batch);
  /// Whether this node would find something new if it renewed now.
  [[nodiscard]] bool should_notify_self() const { return notify_self_; }

 private:
  /// A row, and the lease that was seen to own it.
  using Candidate = std::pair<JobId, std::int64_t>;
  /// A row as the offers leave it.
  struct Draft {
    JobRow row;
    std::int64_t generation = 0;
    bool born = false;
    bool changed = false;
    bool pauses = false;
    bool own = false;  ///< It is born with this node as its owner.
  };

  // definitions.cpp: sched_jobs.
  void begin_edit();
  void admit(const Batch& batch);
  void take_offers(const Batch& batch);
  void take_chunk(std::span<const Offer* const> offers, bool all_or_none, std::vector<JobId>& ids);
  void save_drafts(std::map<std::string, Draft>& drafts);
  void retire(const std::vector<JobId>& ids);
  void prune();

  // pipelines.cpp: sched_inbox, and lookups.
  void write_inboxes(const Batch& batch);
  void look_up(const std::vector<runtime::Lookup>& lookups);
  void read_inboxes();

  // transaction.cpp: sched_progress and the rest.
  void expect_rows(std::size_t rows);
  void adopt_restarted();
  void apply_changes(const std::vector<Change>& changes);
  void write_records(const Batch& batch);
  void release(const std::vector<JobId>& ids);
  void answer_commands(const Batch& batch);
  void balance(const Batch& batch);
  std::vector<Candidate> free_rows(const std::vector<JobId>* among);
  void adopt(const std::vector<Candidate>& candidates, std::size_t most);
  void hand_over(std::span<const JobId> ids);
  void report_interrupted();
  void report_changes();
  void publish(const Batch& batch);

  ServerSession& connection_;
  Node& node_;
  OwnershipCache& cache_;
  const OpenOptions& options_;
  const std::chrono::steady_clock::time_point begun_ = std::chrono::steady_clock::now();
  Update update_;
  RowReader reader_{connection_};
  std::int64_t revision_ = 0;  ///< Of this transaction, once it edits.
  std::int64_t last_job_ = 0;
  std::int64_t plan_ = 0;
  Instant now_;
  Instant retired_at_;
  std::vector<JobId> reread_;
  std::vector<JobId> restarted_;  ///< And the added jobs that were offered.
  bool joins_by_index_ = false;
  bool last_resort_ = false;  ///< No other node is willing.
  bool notify_others_ = false;
  bool notify_self_ = false;
};

}  // namespace sched::store::postgres
