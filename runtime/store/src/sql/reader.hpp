// Reads the tables that both databases have.
#pragma once

#include "sql/session_pool.hpp"

namespace sched::store {

/// While no scheduler is up, the runs that the last one left `running` are given as the next one will record them.
class SqlArchive : public runtime::StoreReader {
 public:
  std::vector<JobRow> jobs() final;
  std::optional<JobRow> job(const std::string& name) final;
  std::vector<RunRecord> history(const HistoryQuery& query) final;
  std::vector<runtime::JobSummary> summaries() final;
  std::vector<runtime::Tally> tally(const std::vector<Instant>& bounds, const std::optional<std::string>& job) final;

 protected:
  /// A new connection, or null while there is no state. Called on any thread.
  [[nodiscard]] virtual std::unique_ptr<Session> connect() = 0;
  /// Whether no scheduler holds the state.
  [[nodiscard]] virtual bool deserted(Session& session) = 0;

  SessionPool sessions{[this] { return connect(); }};

 private:
  /// Calls `read`, and returns whether no scheduler was up before or after: one may start or end meanwhile.
  bool deserted_during(Session& session, const std::function<void()>& read);
};

}  // namespace sched::store
