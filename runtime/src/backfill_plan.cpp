#include "sched/runtime/backfill_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "sched/runtime/history_rules.hpp"
#include "sched/text/plural.hpp"

namespace sched::runtime {
namespace {

constexpr Duration finest{1};

/// By halving, since only the search backwards reaches past a start.
std::optional<DueSpan> narrowed(const Timeline& timeline, DueSpan span) {
  const auto last = timeline.previous_before(span.last + finest);
  if (!last || last->at < span.first) return std::nullopt;
  Instant first = last->at;
  for (Instant low = span.first; low < first;) {
    const Instant middle = low + ((first - low) / 2);
    if (const auto found = timeline.previous_before(middle + finest); found && found->at >= low) {
      first = found->at;
    } else {
      low = middle + finest;
    }
  }
  return DueSpan{first, last->at};
}

std::vector<Instant> dues_in(const Timeline& timeline, DueSpan span) {
  std::vector<Instant> dues;
  for (const Occurrence& each : occurrences_in(timeline, span, std::numeric_limits<std::size_t>::max())) {
    dues.push_back(each.at);
  }
  return dues;
}

/// Quick for any span. What lies before the start is counted as if the job had begun at the first of it.
std::uint64_t count_in(const BackfillSubject& subject, const Timeline& timeline, DueSpan span) {
  const auto exact = narrowed(timeline, span);
  if (!exact) return 0;
  const std::uint64_t later = timeline.count(exact->first - finest, exact->last);
  if (exact->first > subject.start) return later;
  const Timeline earlier = subject.recurrence.timeline(subject.job, exact->first);
  return 1 + earlier.count(exact->first, std::min(exact->last, subject.start)) + later;
}

/// Which of a job's occurrences need no run: those that are `ok`, or going.
class SettledDues {
 public:
  SettledDues(const BackfillSubject& subject, const Timeline& timeline, StoreReader& reader, DueSpan span)
      : subject_(subject) {
    const DueSpan whole{quarter_start(span.first), quarter_start(span.last) + QuarterHours{1} - finest};
    records_ = reader.history({.job = subject.job, .from = whole.first, .until = whole.last, .most = 10 * kept_runs});
    for (const RunRecord& record : records_) {
      if (has_run(record.result.outcome)) latest_[record.due][record.rule] = &record;
    }
    const auto newest = reader.history({.job = subject.job, .most = 1});
    if (newest.empty() || newest.back().number <= kept_runs) return;
    last_dropped_ = newest.back().number - kept_runs;
    for (const Backfill& backfill : subject.backfills) recall(backfill);
    recall_counts(dues_in(timeline, whole), reader);
  }

  [[nodiscard]] bool is_going(Instant due) const {
    const auto runs = latest_.find(due);
    return runs != latest_.end() && std::ranges::any_of(runs->second, [](const auto& run) {
             return run.second->result.outcome == Outcome::running;
           });
  }

  [[nodiscard]] bool is_ok(Instant due) const {
    if (std::ranges::binary_search(counted_, due)) return true;
    if (const auto runs = latest_.find(due); runs != latest_.end()) {
      return std::ranges::all_of(runs->second,
                                 [](const auto& run) { return run.second->result.outcome == Outcome::ok; });
    }
    return std::ranges::any_of(covered_, [due](DueSpan span) { return span.first <= due && due <= span.last; });
  }

 private:
  static Instant quarter_start(Instant at) { return std::chrono::floor<QuarterHours>(at); }

  /// All that an earlier backfill passed was `ok`, if history still shows each of its runs that was not.
  void recall(const Backfill& backfill) {
    if (!same_name(backfill.origin, subject_.job) || backfill.skipped > (backfill.stopped ? kept_runs : 0)) return;
    const DueSpan passed{backfill.from, backfill.owed.empty() && !backfill.stopped ? backfill.until : backfill.reached};
    const auto shown = std::ranges::count_if(records_, [&](const RunRecord& record) {
      const Outcome outcome = record.result.outcome;
      return record.cause == Cause::backfill && (is_failure(outcome) || outcome == Outcome::stopped) &&
             passed.first <= record.due && record.due <= passed.last;
    });
    if (static_cast<std::uint64_t>(shown) >= backfill.failed + backfill.skipped) covered_.push_back(passed);
  }

  /// Of the records that are gone, history has counts by quarter of an hour. They tell which were `ok` if all were.
  void recall_counts(const std::vector<Instant>& dues, StoreReader& reader) {
    std::vector<Instant> bounds;
    for (const Instant due : dues) {
      for (const Instant bound : {quarter_start(due), quarter_start(due) + QuarterHours{1}}) {
        if (bounds.empty() || bounds.back() < bound) bounds.push_back(bound);
      }
    }
    std::map<Instant, std::int64_t> gone;
    for (const SpanCount& each : reader.tally(bounds, subject_.job)) {
      if (each.outcome == Outcome::ok) gone[bounds[each.span]] = static_cast<std::int64_t>(each.count);
    }
    for (const RunRecord& record : records_) {
      if (record.result.outcome == Outcome::ok) --gone[quarter_start(record.due)];
    }
    for (const auto& [quarter, ok] : gone) {
      if (ok > 0) recall_quarter(std::ranges::equal_range(dues, quarter, {}, quarter_start), ok);
    }
  }

  void recall_quarter(std::span<const Instant> dues, std::int64_t ok) {
    std::vector<Instant> unknown;
    std::vector<Instant> with_old_failures;  // A later run of one of these may have left no record.
    for (const Instant due : dues) {
      const auto runs = latest_.find(due);
      if (runs == latest_.end()) unknown.push_back(due);
      if (runs == latest_.end() || runs->second.begin()->second->number <= last_dropped_) {
        with_old_failures.push_back(due);
      }
    }
    std::vector<Instant> since_start = unknown;
    std::erase_if(since_start, [this](Instant due) { return due <= subject_.start; });
    if (ok >= std::ssize(with_old_failures)) {
      unknown = std::move(with_old_failures);
    } else if (ok < std::ssize(unknown)) {
      unknown = ok == std::ssize(since_start) ? std::move(since_start) : std::vector<Instant>{};
    }
    counted_.insert(counted_.end(), unknown.begin(), unknown.end());
  }

  const BackfillSubject& subject_;
  std::vector<RunRecord> records_;
  std::map<Instant, std::map<std::uint32_t, const RunRecord*>> latest_;  ///< By due time and rule.
  std::uint64_t last_dropped_ = 0;                                       ///< Up to this number only failures are kept.
  std::vector<DueSpan> covered_;
  std::vector<Instant> counted_;  ///< In order.
};

class BackfillPlanner {
 public:
  BackfillPlanner(const BackfillRequest& request, StoreReader& reader, Instant now)
      : request_(request), reader_(reader), now_(now) {}

  CommandResult plan(std::span<const BackfillSubject> subjects) {
    const BackfillSubject& named = subjects.front();
    result_.job = named.job;
    id_ = static_cast<std::uint64_t>(now_.time_since_epoch().count());
    for (const BackfillSubject& subject : subjects) {
      for (const Backfill& earlier : subject.backfills) id_ = std::max(id_, earlier.id + 1);
    }
    for (const BackfillSubject& subject : subjects) {
      const bool is_named = &subject == &named;
      const std::vector<DueSpan> spans =
          is_named ? std::vector{DueSpan{request_.from, request_.until}} : paired(subject);
      if (spans.empty() || !subject.recurrence.schedule->has_fixed_due_times()) continue;
      const Timeline timeline = subject.recurrence.timeline(subject.job, subject.start);
      count_ += count_in(subject, timeline, {spans.front().first, spans.back().last});
      if (count_ > longest_backfill) return too_long(is_named);
      take(subject, timeline, spans, is_named);
    }
    for (JobBackfill& part : result_.backfills) part.backfill.carries_on = result_.backfills.size() > 1;
    return std::move(result_);
  }

 private:
  [[nodiscard]] CommandResult too_long(bool alone) const {
    return {CommandResult::Status::refused,
            fmt::format("that span has {} of '{}'{}, and a backfill takes {} at most", counted(count_, "occurrence"),
                        result_.job, alone ? "" : " and the jobs after it", grouped(longest_backfill))};
  }

  /// The times at which the latest occurrence of one of its upstreams is one that is to run. In order, and apart.
  [[nodiscard]] std::vector<DueSpan> paired(const BackfillSubject& subject) const {
    std::vector<DueSpan> spans;
    for (const std::string& upstream : subject.upstreams) {
      const auto found = latest_.find(upstream);
      if (found != latest_.end()) spans.insert(spans.end(), found->second.begin(), found->second.end());
    }
    std::ranges::sort(spans, {}, &DueSpan::first);
    std::vector<DueSpan> joined;
    for (const DueSpan span : spans) {
      if (joined.empty() || joined.back().last < span.first) joined.push_back(span);
      joined.back().last = std::max(joined.back().last, span.last);
    }
    return joined;
  }

  void take(const BackfillSubject& subject, const Timeline& timeline, const std::vector<DueSpan>& spans,
            bool is_named) {
    const DueSpan whole{spans.front().first, spans.back().last};
    Backfill backfill{.id = id_,
                      .origin = result_.job,
                      .from = whole.first,
                      .until = whole.last,
                      .start = subject.start,
                      .parallel = request_.parallel};
    const SettledDues settled(subject, timeline, reader_, whole);
    bool joins = false;
    for (auto span = spans.begin(); const Instant due : dues_in(timeline, whole)) {
      while (span->last < due) ++span;
      const bool meant = span->first <= due;
      const bool runs =
          meant && !owes(subject.backfills, due) && !settled.is_going(due) && (request_.all || !settled.is_ok(due));
      if (runs && !joins) backfill.owed.push_back({due, due});
      if (runs) backfill.owed.back().last = due;
      if (runs && is_named && request_.dry_run) result_.dues.push_back(due);
      if (meant) ++(runs ? backfill.total : backfill.left_out);
      joins = runs;
    }
    std::vector<DueSpan>& latest = latest_[subject.job];
    // Jitter does not change the pairing.
    const Timeline plain = timeline.without_jitter();
    for (const DueSpan span : backfill.owed) {
      const auto first = plain.previous_before(span.first + finest);
      const auto next = narrowed(plain, {span.last + finest, now_});
      latest.push_back({first ? first->at : span.first, next ? next->first - finest : now_});
    }
    if (is_named || backfill.total > 0) result_.backfills.push_back({subject.job, std::move(backfill)});
  }

  const BackfillRequest& request_;
  StoreReader& reader_;
  const Instant now_;
  CommandResult result_;
  std::uint64_t id_ = 0;
  std::uint64_t count_ = 0;
  NameMap<std::vector<DueSpan>> latest_;  ///< When each job's latest occurrence is one that is to run.
};

}  // namespace

std::vector<Occurrence> occurrences_in(const Timeline& timeline, DueSpan span, std::size_t least) {
  std::vector<Occurrence> found;
  const auto exact = narrowed(timeline, span);
  if (!exact) return found;
  // Backwards through windows that double in length.
  Duration length = finest;
  for (Instant begin = exact->first; begin <= exact->last && found.size() < least; length *= 2) {
    const Instant end = std::min(begin + length, exact->last + finest);
    const std::ptrdiff_t before = std::ssize(found);
    for (auto each = timeline.previous_before(end); each && each->at >= begin;
         each = timeline.previous_before(each->at)) {
      found.push_back(*each);
    }
    std::reverse(found.begin() + before, found.end());
    begin = end;
  }
  return found;
}

DueSpan span_meant_by(Instant at) {
  constexpr std::chrono::seconds second{1};
  return {at, at == std::chrono::floor<std::chrono::seconds>(at) ? at + second - finest : at};
}

std::optional<Occurrence> occurrence_meant_by(const Timeline& timeline, Duration jitter, Instant at) {
  const auto first_in = [](const Timeline& searched, DueSpan span) {
    const std::vector<Occurrence> found = occurrences_in(searched, span, 1);
    return found.empty() ? std::nullopt : std::optional{found.front()};
  };
  if (const auto exact = first_in(timeline, {at, at})) return exact;
  const auto plain = first_in(timeline.without_jitter(), span_meant_by(at));
  return first_in(timeline, plain ? DueSpan{plain->at, plain->at + jitter} : span_meant_by(at));
}

CommandResult plan_backfill(std::span<const BackfillSubject> subjects, BackfillRequest request, StoreReader& reader,
                            Instant now) {
  constexpr auto refuse = CommandResult::refusal;
  const BackfillSubject& named = subjects.front();
  if (!named.recurrence.schedule->has_fixed_due_times()) {
    return refuse(fmt::format("'{}' has no due times of its own to go back to; 'sched trigger' runs it", named.job));
  }
  if (request.parallel < 1 || request.parallel > most_parallel) {
    return refuse(fmt::format("from 1 to {} runs can go at once", most_parallel));
  }
  if (request.from > request.until) return refuse("the span ends before it begins");
  if (request.from > now) return refuse("the span has not begun; what is still to come runs when it is due");
  request.from = std::max<Instant>(request.from, std::chrono::sys_days{std::chrono::year{0} / 1 / 1});
  request.until = std::clamp(request.until, request.from, now);
  const auto overlaps = [&](const Backfill& other) {
    return !other.owed.empty() && other.owed.front().first <= request.until && request.from <= other.owed.back().last;
  };
  if (!request.dry_run && std::ranges::any_of(named.backfills, overlaps)) {
    return {CommandResult::Status::failed,
            fmt::format("a backfill of '{0}' is going in that span; 'sched backfill {0} --stop' ends it", named.job)};
  }
  return BackfillPlanner(request, reader, now).plan(subjects);
}

}  // namespace sched::runtime
