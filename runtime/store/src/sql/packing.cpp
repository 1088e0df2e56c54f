#include "sql/packing.hpp"

#include <concepts>
#include <ranges>
#include <type_traits>

#include "sql/query.hpp"

namespace sched::store {
namespace {

template <class Value, class Plain>
concept Is = std::same_as<std::remove_const_t<Value>, Plain>;

/// Also a time or a duration.
template <class Value>
constexpr bool is_number = std::is_scalar_v<Value> || requires { typename Value::period; };

// Each type's fields in their stored order, for both directions.
void fields(auto& each, Is<runtime::StepRecord> auto& step) {
  each(step.step, step.attempt, step.started, step.ended, step.outcome, step.exit, step.detail);
}
void fields(auto& each, Is<AddedJob> auto& job) {
  each(job.text, job.zone, job.folder, job.params, job.one_off, job.user);
}
void fields(auto& each, Is<std::pair<std::string, std::string>> auto& pair) { each(pair.first, pair.second); }
void fields(auto& each, Is<ast::Param> auto& param) {
  each(param.name, param.value.kind, param.value.text, param.value.duration);
}
/// An alert holds these in the middle of its own, so they cannot grow.
void first_fields(auto& each, Is<runtime::RunRecord> auto& record) {
  each(record.result.output_bytes, record.result.hook_bytes, record.result.retry_at, record.rule, record.params);
}
void fields(auto& each, Is<runtime::NamedJob> auto& job) { each(job.name, job.job); }
void fields(auto& each, Is<runtime::JobReceipt> auto& receipt) {
  each(receipt.job, receipt.next, receipt.zone, receipt.unchanged);
}
void fields(auto& each, Is<runtime::RunRecord> auto& record) {
  first_fields(each, record);
  each(record.origin, record.result.results);
}
void fields(auto& each, Is<runtime::RunSummary> auto& run) {
  each(run.number, run.due, run.last_due, run.rule, run.origin, run.outcome, run.results);
}
void fields(auto& each, Is<runtime::MetUpstream> auto& upstream) { each(upstream.job, upstream.results); }
void fields(auto& each, Is<runtime::CarriedRun> auto& run) { each(run.job, run.due, run.cause, run.repeats); }
void fields(auto& each, Is<runtime::DueSpan> auto& span) { each(span.first, span.last); }
void fields(auto& each, Is<runtime::BackfillRequest> auto& request) {
  each(request.from, request.until, request.parallel, request.all, request.alone, request.dry_run);
}
void fields(auto& each, Is<runtime::Backfill> auto& backfill) {
  each(backfill.id, backfill.origin, backfill.from, backfill.until, backfill.start, backfill.parallel, backfill.owed,
       backfill.reached, backfill.total, backfill.left_out, backfill.running, backfill.ok, backfill.failed,
       backfill.skipped, backfill.stopped, backfill.carries_on);
}
void fields(auto& each, Is<runtime::JobBackfill> auto& part) { each(part.job, part.backfill); }
void fields(auto& each, Is<Pool> auto& pool) { each(pool.name, pool.size); }
void fields(auto& each, Is<runtime::PoolLoad> auto& load) {
  each(load.pool, load.taken, load.taken_by_backfills, load.waiting, load.waiting_jobs);
}
void fields(auto& each, Is<runtime::PlaceRequest> auto& request) {
  each(request.id, request.due, request.pools, request.backfill_limits);
}
void fields(auto& each, Is<runtime::PlaceDemand> auto& demand) { each(demand.loads, demand.requests); }
void fields(auto& each, Is<runtime::EndedRun> auto& run) { each(run.number, run.outcome, run.hook); }
void fields(auto& each, Is<runtime::Command> auto& command) {
  each(command.kind, command.job, command.added, command.replace, command.wait, command.from_job, command.due,
       command.rule, command.params, command.until, command.run, command.alone, command.user, command.request,
       command.backfill);
  each(command.additions, command.shortest, command.removals, command.if_there);
}
void fields(auto& each, Is<OlderCommand> auto& command) {
  each(command.kind, command.job, command.added.text, command.added.zone, command.added.folder, command.added.params,
       command.replace, command.wait, command.from_job, command.due, command.rule, command.params, command.until,
       command.run);
}
void fields(auto& each, Is<runtime::QuarterCounts::Repeat> auto& series) {
  each(series.first, series.step, series.length, series.count);
}
void fields(auto& each, Is<runtime::QuarterCounts> auto& counts) { each(counts.series); }
void fields(auto& each, Is<LoggedCount> auto& count) { each(count.job, count.outcome, count.series); }
void fields(auto& each, Is<runtime::QueuedRun> auto& run) { each(run.due, run.cause, run.rule, run.params); }
void fields(auto& each, Is<runtime::Alert> auto& alert) {
  auto& record = alert.record;
  first_fields(each, record);
  each(record.job_id, record.job, record.number, record.due, record.last_due, record.count, record.cause,
       record.started, record.ended, record.node, record.by_quarter);
  auto& result = record.result;
  each(result.outcome, result.exit, result.attempt, result.detail, result.output, result.steps);
  each(alert.id, alert.kind, alert.detail, alert.rule, alert.recorded, alert.notifies, alert.unreported, alert.raised,
       alert.attempts, alert.failure, alert.delivery.done, alert.delivery.retryable);
}
void fields(auto& each, Is<runtime::AlertState> auto& state) {
  each(state.owed, state.reported, state.only_overdue, state.unreported, state.overdue, state.lost);
}
void fields(auto& each, Is<Anchors> auto& anchors) { each(anchors.startup, anchors.run_start, anchors.run_end); }
void fields(auto& each, Is<runtime::Progress> auto& progress) {
  each(progress.queued, progress.action, progress.paused_until, progress.alerts, progress.latest, progress.jitter_seed);
  // Version 2 lacks these, and only the last fields may be absent.
  for (auto& run : progress.queued) each(run.carry, run.upstreams.over, run.upstreams.met, run.upstreams.awaited);
  each(progress.anchors, progress.backfills);
}
void fields(auto& each, Is<runtime::Timing> auto& timing) {
  each(timing.schedule.rules, timing.schedule.zone, timing.schedule.sets, timing.jitter, timing.hash, timing.language);
}
void fields(auto& each, Is<runtime::Epoch> auto& epoch) { each(epoch.timing, epoch.until, epoch.retired); }
void fields(auto& each, Is<Report> auto& report) {
  each(report.severity, report.file, report.line, report.column, report.width, report.source_line, report.message,
       report.hint, report.indent);
}
void fields(auto& each, Is<runtime::CommandResult> auto& result) {
  each(result.status, result.message, result.reports, result.job, result.next, result.zone, result.run, result.outcome,
       result.ended, result.backfills, result.dues);
  each(result.receipts, result.fault, result.raced);
}

/// A number is groups of 7 bits, the lowest first; text, a list and an optional begin with their size.
struct Packer {
  std::string bytes;

  void operator()(const auto&... values) { (put(values), ...); }

  template <class Value>
  void put(const Value& value) {
    if constexpr (is_number<Value>) {
      auto bits = static_cast<std::uint64_t>(SqlValue(value).integer);
      for (; bits >= 0x80; bits >>= 7U) bytes += static_cast<char>(bits | 0x80U);
      bytes += static_cast<char>(bits);
    } else if constexpr (std::same_as<Value, std::string>) {
      put(value.size());
      bytes += value;
    } else if constexpr (std::same_as<Value, PackedJob>) {
      put(std::string{value.bytes()});
    } else if constexpr (requires { typename Value::element_type; }) {
      put(*value);
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (requires { value.size(); }) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else {
      fields(*this, value);
    }
  }
};

struct Unpacker {
  std::string_view bytes;

  void operator()(auto&... values) { (get(values), ...); }

  [[noreturn]] static void fail() { refuse("the state is damaged: a value cannot be read"); }

  std::uint64_t number() {
    std::uint64_t bits = 0;
    for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(bytes.front());
      bytes.remove_prefix(1);
      bits |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return bits;
    }
    fail();
  }

  std::size_t size() {
    const std::uint64_t count = number();
    if (count > bytes.size()) fail();
    return count;
  }

  template <class Value>
  void get(Value& value) {
    if constexpr (is_number<Value>) {
      value = from_number<Value>(static_cast<std::int64_t>(number()));
    } else if constexpr (std::same_as<Value, std::string>) {
      const std::size_t length = size();
      value = bytes.substr(0, length);
      bytes.remove_prefix(length);
    } else if constexpr (std::same_as<Value, PackedJob>) {
      std::string packed;
      get(packed);
      value = stored_job(packed);
    } else if constexpr (requires { typename Value::element_type; }) {
      auto made = std::make_shared<std::remove_const_t<typename Value::element_type>>();
      get(*made);
      value = std::move(made);
    } else if constexpr (requires { value.has_value(); }) {
      if (number() != 0) get(value.emplace());
    } else if constexpr (requires { value.size(); }) {
      value.resize(size());
      for (auto& item : value) get(item);
    } else {
      fields(*this, value);
    }
  }
};

}  // namespace

PackedJob stored_job(std::string_view bytes) {
  auto job = PackedJob::from_bytes(bytes);
  if (!job) Unpacker::fail();
  return *std::move(job);
}

template <class Value>
std::string pack(const Value& value) {
  Packer packer;
  packer.put(value);
  // Zeros are what these hold by default.
  constexpr bool omits_zeros = std::ranges::range<Value> || std::same_as<Value, runtime::QuarterCounts> ||
                               std::same_as<Value, runtime::Progress> || std::same_as<Value, runtime::RunRecord>;
  if (omits_zeros && packer.bytes.find_first_not_of('\0') == std::string::npos) return {};
  return std::move(packer.bytes);
}

template <class Value>
Value unpack(std::string_view bytes, Value value) {
  Unpacker unpacker{bytes};
  // What an earlier release wrote lacks the last fields.
  const auto those_present = [&](auto&... parts) { ((unpacker.bytes.empty() ? void() : unpacker.get(parts)), ...); };
  if constexpr (requires { value.size(); }) {
    those_present(value);
  } else {
    fields(those_present, value);
  }
  return value;
}

#define SCHED_PACKED(Value)                \
  template std::string pack(const Value&); \
  template Value unpack(std::string_view, Value)
SCHED_PACKED(Usage);
SCHED_PACKED(OlderCommand);
SCHED_PACKED(PlanOrigins);
SCHED_PACKED(runtime::CarriedRun);
SCHED_PACKED(runtime::Command);
SCHED_PACKED(runtime::CommandResult);
SCHED_PACKED(runtime::PlaceDemand);
SCHED_PACKED(runtime::Progress);
SCHED_PACKED(runtime::QuarterCounts);
SCHED_PACKED(runtime::RunRecord);
SCHED_PACKED(std::vector<LoggedCount>);
SCHED_PACKED(std::vector<runtime::Epoch>);
SCHED_PACKED(std::vector<runtime::StepRecord>);

}  // namespace sched::store
