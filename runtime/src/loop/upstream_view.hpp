// One upstream as the gate sees it at one moment: from its entry if this node owns it, else from a lookup.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loop/pairing.hpp"
#include "loop/workspace.hpp"

namespace sched::runtime {

class UpstreamView {
 public:
  /// `ended` are the records that have ended since the last view. `found` may be null.
  UpstreamView(const Workspace& space, const std::string& name, std::vector<RunSummary> ended,
               const LookupResult* found);

  /// Another node may have it, so only a lookup tells where it stands.
  [[nodiscard]] bool remote() const { return remote_; }
  [[nodiscard]] const std::string& user() const { return user_; }
  /// `use_lookup` says that the lookup is recent enough.
  [[nodiscard]] Pairing pair(const Need& need, bool use_lookup) const;

 private:
  void read_row(const Workspace& space, const Entry* entry, const LookupResult& found);

  std::string name_;
  std::string user_;
  bool remote_ = false;
  bool gone_ = false;
  std::optional<UpstreamState> local_;
  std::optional<UpstreamState> looked_up_;
};

}  // namespace sched::runtime
