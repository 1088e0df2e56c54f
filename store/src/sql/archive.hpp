// Reads the tables that both databases have.
#pragma once

#include <mutex>

#include "sql/query.hpp"

namespace sched::store {

class SqlArchive : public runtime::Archive {
 public:
  std::vector<JobRow> jobs() final;
  std::optional<JobRow> job(const std::string& name) final;
  std::vector<RunRecord> history(const HistoryQuery& query) final;
  std::vector<runtime::JobSummary> summaries() final;
  std::vector<runtime::Tally> tally(const std::vector<Instant>& bounds, const std::optional<std::string>& job) final;

 protected:
  /// Null while there is no state. Called, and used, with `mutex` held.
  virtual Session* session() = 0;

  std::mutex mutex;
};

}  // namespace sched::store
