// The calls of `on-success` and `on-failure`, from their wait for a place to their end.
#pragma once

#include <deque>
#include <functional>
#include <unordered_map>
#include <vector>

#include "loop/workspace.hpp"

namespace sched::runtime {

class Hooks {
 public:
  struct Call {
    Slot slot{};
    BindingPtr binding;
    PackedJob added;
    RunRecord record;  ///< It gets the hook's steps and output.
    std::uint32_t rule = 0;
    RunRequest::Hook told;  ///< Its outcome and output are taken from the record.
    bool writes_record = true;
    /// Hears of the end, before the record is written.
    std::function<void(RunRecord&, const RunResult&)> on_end;
    std::vector<Respond> stops;
  };

  explicit Hooks(Workspace& space) : space_(space) {}

  void call(Call call);
  /// Starts as many as there are free places. Each holds one until it ends.
  void start_waiting(std::size_t free_places);
  void ended(Ticket ticket, RunResult result);
  /// As ActiveRuns::stop. A hook that has not begun still has its alert to give, and is left alone.
  std::size_t stop(Slot slot, std::uint64_t number, const Respond& respond);

  [[nodiscard]] std::size_t going() const { return going_.size(); }
  [[nodiscard]] bool empty() const { return waiting_.empty() && going_.empty(); }

 private:
  Workspace& space_;
  std::deque<Call> waiting_;
  std::unordered_map<Ticket, Call> going_;
};

}  // namespace sched::runtime
