// A place of its own for each test's state, and short ways to say what goes into it.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "sched/runtime/history_rules.hpp"
#include "sched/runtime/row_rules.hpp"
#include "sched/store/open.hpp"
#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

namespace sched::store_tests {

using namespace runtime;
using Names = std::vector<std::string>;
using Ids = std::vector<JobId>;
using testing::TemporaryFolder;

/// The server of tests/support/with-postgres.
inline std::string server_url() {
  const char* url = std::getenv("SCHED_TEST_POSTGRES");
  INFO("run this program through tests/support/with-postgres");
  REQUIRE(url != nullptr);
  return url;
}

inline std::string new_schema() {
  static int count = 0;
  return "test_" + std::to_string(::getpid()) + "_" + std::to_string(++count);
}

inline Instant at(std::int64_t seconds) { return Instant(std::chrono::seconds(1'800'000'000 + seconds)); }

inline Offer offer(const std::string& name, std::uint64_t hash = 1, std::int64_t since = 0,
                   Offer::Mode mode = Offer::Mode::keep) {
  const Timing timing{{"every " + std::to_string(hash) + " s", "Europe/Paris", "x: [mon]"}, Duration(5), hash};
  return {{name, std::make_shared<Timing>(timing), {}, at(since)}, mode};
}

inline Offer added(const std::string& name, std::int64_t since = 0, Offer::Mode mode = Offer::Mode::create) {
  Offer result = offer(name, 7, since, mode);
  result.definition.added =
      PackedJob(AddedJob{"in 7 s do %x", "UTC", "/srv/é", {{"to", std::string("'a'\n\0\xff", 6)}}});
  return result;
}

inline std::vector<Offer> plan(int jobs, std::uint64_t hash = 1) {
  std::vector<Offer> offers;
  offers.reserve(static_cast<std::size_t>(jobs));
  for (int i = 0; i < jobs; ++i) offers.push_back(offer("job" + std::to_string(i), hash));
  return offers;
}

/// Due `number` seconds in, unless told.
inline RunRecord record(const JobRow& row, std::uint64_t number, Outcome outcome, std::optional<int> due = {}) {
  const Instant when = at(due.value_or(static_cast<int>(number)));
  RunRecord result{.job_id = row.id, .job = row.definition.name, .number = number, .due = when, .last_due = when};
  result.result.outcome = outcome;
  result.started = when;
  if (outcome != Outcome::running) result.ended = when + std::chrono::microseconds(1);
  return result;
}

/// Claims the next occurrence, and notes it in `row`.
inline Change claim(JobRow& row) {
  Change change{row.id, row.progress};
  row.progress.hash = row.definition.timing->hash;
  row.progress.last_due += std::chrono::seconds(1);
  row.progress.used = {static_cast<std::uint32_t>(++row.progress.records), 0};
  change.progress = row.progress;
  change.records = {record(row, row.progress.records, Outcome::running)};
  return change;
}

inline Names names(const std::vector<JobRow>& rows) {
  Names found;
  for (const JobRow& row : rows) found.push_back(row.definition.name);
  std::ranges::sort(found);
  return found;
}

/// `job:1 ok` for each.
inline Names lines(const std::vector<RunRecord>& records) {
  Names found;
  for (const RunRecord& each : records) found.push_back(each.id() + ' ' + std::string(to_string(each.result.outcome)));
  return found;
}

/// `0: 2 ok` for each, where 0 is its span.
inline Names counts(const std::vector<SpanCount>& all) {
  Names found;
  for (const auto& [span, outcome, count] : all) {
    found.push_back(std::to_string(span) + ": " + std::to_string(count) + ' ' + std::string(to_string(outcome)));
  }
  return found;
}

/// The kind and the text of the StoreError that `action` throws.
template <class Action>
std::string failure(const Action& action) {
  try {
    (void)action();
  } catch (const StoreError& error) {
    return (error.kind() == StoreError::Kind::passing ? "passing: " : "lasting: ") + std::string(error.what());
  }
  return "no error";
}

/// A store, used as the loop uses it.
struct Scheduler {
  explicit Scheduler(const std::string& location, const store::OpenOptions& options = {})
      : store(store::open(location, options)) {}

  Update commit(Batch batch) {
    batch.sequence = sequence + 1;
    batch.renew = batch.renew || sequence == 0;
    Update update = store->commit(batch);
    ++sequence;
    return update;
  }
  Update load(std::vector<Offer> offers) { return commit({.offers = std::move(offers), .whole_plan = true}); }
  Update renew() { return commit({.renew = true}); }
  JobRow adopt(Offer one) {
    const Update update = commit({.offers = {std::move(one)}});
    REQUIRE(update.adopted.size() == 1);
    return update.adopted[0];
  }
  [[nodiscard]] StoreReader& reader() const { return store->reader(); }

  std::unique_ptr<Store> store;
  std::uint64_t sequence = 0;
};

}  // namespace sched::store_tests
