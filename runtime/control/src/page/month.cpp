// A month: each day's counts, and the few of its jobs that there is room to name.
#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <ranges>
#include <tuple>

#include "coming_runs.hpp"
#include "fields.hpp"
#include "handlers.hpp"
#include "outcomes.hpp"
#include "sched/evaluator/calendar.hpp"
#include "sched/runtime/history_rules.hpp"

namespace sched::control::page {
namespace {

constexpr std::size_t most_named = 3;
/// Past this many runs in a month, only its failures are read.
constexpr std::size_t most_named_records = 10'000;

/// One job's runs of one kind on one day.
struct Mention {
  /// What went wrong matters most, then what is to come.
  enum class Kind : std::uint8_t { trouble, coming, past };
  Kind kind = Kind::coming;
  std::uint64_t in_month = 0;  ///< Among equals, the rarer job comes first.
  std::string_view job;
  std::uint64_t count = 0;
  std::size_t position = 0;                   ///< In the timetable, for runs to come.
  const runtime::RunRecord* first = nullptr;  ///< For past ones.

  bool operator<(const Mention& other) const {
    return std::tie(kind, in_month, job) < std::tie(other.kind, other.in_month, other.job);
  }
};

struct DaySummary {
  std::uint64_t coming = 0;
  Outcomes past;
  std::vector<Mention> named;  ///< Sorted.

  void consider(const Mention& mention) {
    if (named.size() == most_named && !(mention < named.back())) return;
    named.insert(std::upper_bound(named.begin(), named.end(), mention), mention);
    if (named.size() > most_named) named.pop_back();
  }
};

class MonthSummary {
 public:
  MonthSummary(std::chrono::year_month month, const Zone& zone, ComingRuns coming)
      : month_{month}, zone_{zone}, grid_{month, zone_}, days_(grid_.days()), coming_{std::move(coming)} {
    for (std::size_t day = 0; day <= grid_.days(); ++day) edges_.push_back(grid_.day_begin(day));
  }

  void add_coming(const Request& request) {
    std::vector<std::uint64_t> counts;
    for (std::size_t job = 0; job < coming_.labels.size(); ++job) {
      const ComingRuns::Label& label = coming_.labels[job];
      request.check_wanted();
      if (!label.repeats) counts = coming_.timetable.count(job, grid_);
      const std::uint64_t in_month = std::reduce(counts.begin(), counts.end());
      for (std::size_t day = 0; day < days_.size(); ++day) {
        days_[day].coming += counts[day];
        if (counts[day] > 0) days_[day].consider({Mention::Kind::coming, in_month, label.job, counts[day], job});
      }
    }
  }

  void add_past(runtime::StoreReader& reader, const std::optional<std::string>& job) {
    std::uint64_t runs = 0;
    std::uint64_t unread = 0;
    for (const runtime::SpanCount& each : reader.tally(edges_, job)) {
      days_[each.span].past.add(each.outcome, each.count);
      runs += has_run(each.outcome) ? each.count : 1;
      unread += each.count;
    }
    if (runs == 0) return;
    const bool only_failures = runs > most_named_records;
    records_ = reader.history({.job = job,
                               .from = edges_.front(),
                               .until = edges_.back() - Duration{1},
                               .most = most_named_records + 1,
                               .failures = only_failures});
    if (records_.size() <= most_named_records && name_records() < unread) recount(reader);
  }

  [[nodiscard]] JsonLine json(SchedulerView& view) const {
    std::vector<JsonLine> days;
    for (std::size_t day = 0; day < days_.size(); ++day) {
      const auto named = named_rows(view, day);
      days.emplace_back()
          .text("date", iso_day(month_ / std::chrono::day{static_cast<unsigned>(day + 1)}))
          .number("coming", days_[day].coming)
          .object("past", days_[day].past.json())
          .objects("named", std::views::values(named));
    }
    return JsonLine{}.text("zone", zone_.name()).objects("days", days);
  }

 private:
  /// Returns how many occurrences the records stand for.
  std::uint64_t name_records() {
    std::uint64_t total = 0;
    std::map<std::string_view, std::uint64_t> in_month;
    std::map<std::tuple<std::size_t, runtime::Outcome, std::string_view>, Mention> mentions;
    for (const runtime::RunRecord& record : records_) {
      const runtime::Outcome outcome = record.result.outcome;
      if (outcome == runtime::Outcome::handed_over) {
        total += record.count;
        continue;
      }
      const bool trouble = is_failure(outcome) || outcome == runtime::Outcome::missed;
      const Mention first{
          .kind = trouble ? Mention::Kind::trouble : Mention::Kind::past, .job = record.job, .first = &record};
      runtime::for_each_count(record, [&](Instant at, std::uint64_t count) {
        if (at < edges_.front() || at >= edges_.back()) return;
        const auto day = static_cast<std::size_t>(std::ranges::upper_bound(edges_, at) - edges_.begin() - 1);
        Mention& mention = mentions.try_emplace({day, outcome, record.job}, first).first->second;
        mention.count += count;
        total += count;
      });
      ++in_month[record.job];
    }
    for (auto& [key, mention] : mentions) {
      mention.in_month = in_month[mention.job];
      days_[std::get<0>(key)].consider(mention);
    }
    return total;
  }

  /// Gives the named jobs their whole counts, since some of the month's records were not read or are no longer kept.
  void recount(runtime::StoreReader& reader) {
    std::map<std::string_view, std::vector<runtime::SpanCount>> by_job;
    for (std::size_t day = 0; day < days_.size(); ++day) {
      for (Mention& mention : days_[day].named) {
        if (mention.first == nullptr) continue;
        if (!by_job.contains(mention.job)) by_job[mention.job] = reader.tally(edges_, mention.first->job);
        for (const runtime::SpanCount& each : by_job[mention.job]) {
          if (each.span == day && each.outcome == mention.first->result.outcome) mention.count = each.count;
        }
      }
    }
  }

  [[nodiscard]] std::multimap<Instant, JsonLine> named_rows(SchedulerView& view, std::size_t day) const {
    std::multimap<Instant, JsonLine> by_time;
    for (const Mention& mention : days_[day].named) {
      if (mention.first == nullptr) {
        std::vector<Timetable::JobRun> runs;
        coming_.timetable.list(mention.position, edges_[day], 1, runs);
        by_time.emplace(runs.at(0).at, coming_.row(mention.position, zone_, runs.at(0).at, mention.count));
      } else {
        const Instant due = first_due_from(view, *mention.first, edges_[day]);
        JsonLine row = runs_row(mention.job, zone_, due, mention.count);
        by_time.emplace(due, row.text("outcome", to_string(mention.first->result.outcome)));
      }
    }
    return by_time;
  }

  std::chrono::year_month month_;
  Zone zone_;
  MonthGrid grid_;
  std::vector<Instant> edges_;
  std::vector<DaySummary> days_;
  // Mentions point into these.
  ComingRuns coming_;
  std::vector<runtime::RunRecord> records_;
};

}  // namespace

void answer_month(SchedulerView& view, const Request& request, Reply& reply) {
  MonthSummary month{month_of(request), request.context().zone, requested_runs(view, request)};
  month.add_coming(request);
  if (!request.has("phrase")) month.add_past(view.reader(), requested_job(view, request));
  reply.item(month.json(view));
}

void answer_repeats(SchedulerView& /*view*/, const Request& request, Reply& reply) {
  const Zone& zone = request.context().zone;
  const auto number = request.number("year", 1970, 9999);
  if (!number) throw Rejection{"the request needs 'year'"};
  const std::chrono::year year{static_cast<int>(*number)};
  const Instant end = day_begin(year / std::chrono::December / 31, zone) + std::chrono::days{1};
  std::vector<JsonLine> spans;
  for (Zone::Interval before = zone.interval_at(day_begin(year / std::chrono::January / 1, zone)); before.end < end;) {
    const Zone::Interval after = zone.interval_at(before.end);
    if (const auto back = before.offset - after.offset; back > Duration{})
      spans.emplace_back().text("from", zone.iso(before.end - back)).text("until", zone.iso(before.end + back));
    before = after;
  }
  reply.item(JsonLine{}.objects("spans", spans));
}

}  // namespace sched::control::page
