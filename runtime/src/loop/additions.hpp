// The work on an `add` or a `remove` that is done before the loop's lock is taken: compiling, searching, and reading
// what the store knows of the names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loop/journal.hpp"
#include "sched/runtime/loop.hpp"

namespace sched::runtime {

/// A job that is ready to be added.
struct Addition {
  std::string name;  ///< Empty if one is to be made up.
  PackedJob text;
  bool in_parts = false;
  bool one_off = false;
  BindingPtr binding;
  std::shared_ptr<const Timing> timing;
  JobReceipt receipt;

  /// Fills in the receipt, from the name and the binding.
  void find_first_run();
};

/// A command on its way to an answer.
struct Submission {
  Command command;
  Respond respond;
  std::optional<Forwarding> forwarded;  ///< If it came from another node. It is then not passed on.
  /// For a trigger of a job with an `after`, once they have been collected: its upstreams' results.
  std::optional<UpstreamWait> upstreams;

  std::vector<Addition> additions;
  /// The rows of the names to add or remove, if the loop may not have them: other nodes' jobs, and those long done.
  NameMap<JobRow> stored;
  std::optional<Instant> waits_until;  ///< For a large one: the due time that it lets go first.

  /// How many jobs it adds or removes at once.
  [[nodiscard]] std::size_t size() const { return additions.size() + command.removals.size(); }
};

/// When the job next runs after `after`.
[[nodiscard]] JobReceipt receipt_of(std::string_view name, const Timeline& timeline, Instant after, const Usage& used);

/// Fills in `additions` and `stored`. The result is a refusal, or else has only the warnings.
[[nodiscard]] CommandResult prepare(Submission& submission, const Loop::Settings& settings, const Clock& clock,
                                    Store& store);

}  // namespace sched::runtime
