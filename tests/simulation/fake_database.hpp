// The contract of store.hpp, kept in plain containers, for any number of schedulers on one manual clock.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sched/runtime/clock.hpp"
#include "sched/runtime/store_reader.hpp"

namespace sched::testing {

class FakeDatabase {
 public:
  enum class Kind {
    memory,  ///< One scheduler, and no rows.
    file,    ///< One scheduler at a time.
    shared,
  };
  static constexpr Duration lease = std::chrono::seconds{8};

  /// One scheduler's connection.
  class Connection;

  FakeDatabase(Kind its_kind, const runtime::Clock& clock) : kind(its_kind), clock_(clock) {}

  const Kind kind;
  /// Takes the commands that a node forwards.
  std::function<runtime::CommandResult(const runtime::Command&)> forward = [](const runtime::Command&) {
    return runtime::CommandResult{runtime::CommandResult::Status::failed};
  };
  /// By job and number.
  std::map<std::string, std::map<std::uint64_t, runtime::RunRecord>> records;
  /// The ids of the runs that a lease's end has cut off. Their nodes may still write how they really ended.
  std::set<std::string> interrupted;

 private:
  struct Row {
    runtime::JobRow job;
    int owner = 0;       ///< A lease.
    int generation = 0;  ///< Grows when the job starts over.
    int adopted = 0;     ///< The generation that the owner was given.
  };
  struct Lease {
    runtime::SteadyTime until;
    bool leaving = false;
    runtime::PlaceDemand places;
  };

  void end_lease(int id);
  void write(runtime::RunRecord record, int lease_id);

  const runtime::Clock& clock_;
  std::map<std::string, Row> rows_;
  std::map<int, Lease> leases_;  ///< Those that have not been ended.
  int last_lease_ = 0;
  std::vector<runtime::InboxItem> inboxes_;
  std::int64_t last_item_ = 0;
  std::vector<Connection*> connections_;
};

class FakeDatabase::Connection final : public runtime::Store, runtime::StoreReader {
 public:
  explicit Connection(FakeDatabase& database);
  ~Connection() override;

  runtime::Update commit(const runtime::Batch& batch) override;
  runtime::StoreReader& reader() override { return *this; }
  [[nodiscard]] bool durable() const override { return database_.kind != Kind::memory; }
  [[nodiscard]] std::optional<Duration> lease() const override {
    return shared() ? std::optional{FakeDatabase::lease} : std::nullopt;
  }
  void watch(const std::function<void()>& notify) override { notify_ = notify; }

  /// No commit and no notification gets through.
  void set_cut_off(bool cut_off);
  [[nodiscard]] bool cut_off() const { return cut_off_; }
  /// The next commit succeeds, and is reported to have failed.
  bool loses_answer = false;

 private:
  [[nodiscard]] bool shared() const override { return database_.kind == Kind::shared; }
  std::vector<runtime::JobRow> jobs() override;
  std::optional<runtime::JobRow> job(const std::string&) override { return std::nullopt; }
  std::vector<runtime::RunRecord> history(const runtime::HistoryQuery&) override { return {}; }
  runtime::CommandResult post(const runtime::Command& command, const std::stop_token&) override {
    return database_.forward(command);
  }
  std::vector<runtime::JobSummary> summaries() override { return {}; }
  std::vector<runtime::SpanCount> tally(const std::vector<Instant>&, const std::optional<std::string>&) override {
    return {};
  }

  runtime::Update apply(const runtime::Batch& batch);
  void exchange_places(const runtime::PlaceDemand& demand, runtime::Update& update);
  void take(const runtime::Offer& offer, std::vector<Row*>& reread, runtime::Update& update);
  void retire(Row& row, Instant at);
  [[nodiscard]] bool wins(const Row& row, const runtime::Change& change) const;
  [[nodiscard]] bool can_run(const Row& row) const;
  void hand_over(Row& row, runtime::Update& update);
  void write_inboxes(const runtime::Batch& batch, const runtime::Update& update);
  [[nodiscard]] runtime::LookupResult look_up(const runtime::Lookup& lookup) const;
  void balance(const runtime::Batch& batch, runtime::Update& update);

  FakeDatabase& database_;
  int lease_ = 0;
  std::map<std::string, std::uint64_t> offered_;
  std::function<void()> notify_;
  bool cut_off_ = false;
  bool changed_ = false;  ///< By the batch at hand, in a way that the others should hear of.
  std::uint64_t sequence_ = 0;
  runtime::Update answer_;
};

}  // namespace sched::testing
