// Reads the tables that both databases have, in any version up to this release's.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "sql/query.hpp"

namespace sched::store {

/// While no scheduler is up, the runs that the last one left `running` are given as the next one will record them.
class SqlReader : public runtime::StoreReader {
 public:
  std::vector<JobRow> jobs() final { return rows_where("true"); }
  std::vector<JobRow> paused_jobs() final { return rows_where("paused"); }
  std::optional<JobRow> job(const std::string& name) final;
  std::vector<JobRow> jobs_named(std::span<const std::string> names) final;
  std::optional<std::vector<JobRow>> jobs_in(const runtime::NameRange& range) final;
  std::vector<RunRecord> history(const HistoryQuery& query) final;
  std::vector<runtime::JobSummary> summaries() final { return summarise(std::nullopt); }
  std::vector<runtime::JobSummary> summaries_of(std::span<const std::string> names) final {
    // For more, one pass over all is quicker.
    constexpr std::size_t most = 1000;
    return summarise(names.size() <= most ? std::optional{names} : std::nullopt);
  }
  std::vector<runtime::SpanCount> tally(const std::vector<Instant>& bounds,
                                        const std::optional<std::string>& job) final;

 protected:
  /// A new connection, or null while there is no state. Called on any thread.
  [[nodiscard]] virtual std::unique_ptr<Session> connect() = 0;
  /// Asked at each read, since a scheduler may migrate the state.
  [[nodiscard]] virtual std::int64_t version_of(Session& session) = 0;
  [[nodiscard]] virtual bool scheduler_up(Session& session) = 0;
  /// The expression of sched_jobs that has an index in the order of names.
  [[nodiscard]] virtual std::string_view ordered_key() const { return "key"; }

  /// Lends `read` a connection of its own, so that a long read is in no other's way. With no state, the answer is `{}`.
  template <class Read>
  auto with_session(const Read& read) {
    Loan loan(*this);
    if (!loan.session || !loan.session->usable()) loan.session = connect();
    return loan.session ? read(*loan.session) : std::invoke_result_t<Read, Session&>{};
  }

 private:
  class Snapshot;
  /// One of `idle_`, for as long as it lives.
  struct Loan {
    explicit Loan(SqlReader& from);
    ~Loan();
    SqlReader& lender;
    std::unique_ptr<Session> session;
  };

  /// As `with_session`, but all that `read` selects is as of one moment.
  template <class Read>
  std::invoke_result_t<Read, const Snapshot&> with_snapshot(const Read& read);
  std::vector<JobRow> rows_where(std::string_view condition);
  std::vector<runtime::JobSummary> summarise(std::optional<std::span<const std::string>> names);

  /// Each takes descriptors, or one of a server's connections.
  static constexpr std::size_t most_sessions = 4;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<Session>> idle_{most_sessions};  ///< Null until they are needed. The last is lent next.
};

}  // namespace sched::store
