// Where runs wait for the jobs that they are `after`.
//
// An upstream that this node owns is judged from memory, so that its end and the next claim share a commit. Another
// node's, and any occurrence but the latest, is looked up in the store as part of the open batch.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loop/job_graph.hpp"
#include "loop/pairing.hpp"
#include "loop/workspace.hpp"

namespace sched::runtime {

struct GateRequest {
  Slot slot{};
  Instant due;
  Origin origin = Origin::calendar;
  /// It waits for no upstream and is never skipped: it only collects the results of their latest successes.
  bool results_only = false;
  std::vector<MetUpstream> met;  ///< From an earlier wait.
};

struct Passage {
  enum class Verdict : std::uint8_t {
    wait,  ///< News to store with the run. A `go` or a `skip` follows.
    go,
    skip,
  };
  Verdict verdict = Verdict::wait;
  UpstreamWait upstreams;
  std::string detail;      ///< With `skip`: the run that is to blame.
  bool for_pause = false;  ///< As in Pairing.
};

class Gate {
 public:
  using Listener = std::function<void(Passage)>;

  explicit Gate(Workspace& space) : space_(space) {}

  /// `listener` is called only from `decide`, and may claim and ask. An edit of the job's `after` applies to the wait.
  GateTicket ask(GateRequest request, Listener listener);
  /// Does nothing once the wait is over.
  void cancel(GateTicket ticket) { waits_.erase(ticket); }
  /// Looks at the upstreams of which there is news. False if there was none.
  bool decide();

  /// Hears of each record as it is first written, and of each run's end.
  void claimed(Slot slot, const RunRecord& record) {
    if (space_.has_pipelines) note(slot, record, true);
  }
  void ended(Slot slot, const RunRecord& record) {
    if (space_.has_pipelines) note(slot, record, false);
  }
  /// See `Workspace::stir`.
  void stir(Slot slot);
  /// Looks again at every upstream that this node does not own.
  void poll();

  void looked_up(std::uint64_t sequence, std::vector<LookupResult> results);

  [[nodiscard]] const JobGraph& graph() const { return graph_; }
  /// The first jobs that have a run here.
  [[nodiscard]] std::vector<Slot> waiting_jobs(std::size_t most) const;
  [[nodiscard]] bool empty() const { return waits_.empty(); }

 private:
  struct Wait {
    GateRequest request;
    Listener listener;
    std::shared_ptr<const Task> task;
    NameMap<ast::Params> met;  ///< The results of the upstreams that are.
    std::size_t unmet = 0;
    std::uint32_t round = 0;  ///< Grows when it starts over.
  };
  struct Asker {
    GateTicket ticket;
    std::uint32_t round = 0;
    std::size_t upstream = 0;  ///< In the job's `after`.
  };
  /// The runs that want the same of one upstream share an answer.
  struct Question {
    std::vector<Asker> askers;
    bool fresh = true;
    Instant awaited = Instant::min();
    std::optional<std::uint64_t> looked_up;  ///< The first batch whose lookup is recent enough for it.
  };
  struct Upstream {
    std::map<Need, Question> questions;
    bool listed = false;  ///< In `news_`.
    bool stirred = false;
    std::vector<RunSummary> ended;
    std::optional<LookupResult> found;
    std::uint64_t found_in = 0;
  };
  struct Answer {
    std::vector<Asker> askers;
    Pairing pairing;
  };

  void open(GateTicket ticket, Wait& wait);
  [[nodiscard]] Need need_of(const Wait& wait, std::string_view upstream) const;
  Upstream& with_news(std::string_view name);
  void note(Slot slot, const RunRecord& record, bool is_claim);
  void wake_others(std::string_view job);
  void review(const std::string& name, Upstream& upstream, std::vector<Answer>& answers);
  [[nodiscard]] Wait* wait_of(const Asker& asker);
  void deliver(const Asker& asker, const Pairing& pairing);
  void report(GateTicket ticket);

  Workspace& space_;
  JobGraph graph_{space_.jobs};
  std::map<GateTicket, Wait> waits_;
  std::uint64_t tickets_ = 0;
  NameMap<Upstream> upstreams_;
  std::vector<std::string> news_;
  std::vector<GateTicket> to_report_;
};

}  // namespace sched::runtime
