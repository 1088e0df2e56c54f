// Seeded properties. RC_PARAMS="seed=7 max_success=100000" tries other seeds, or more cases.
#include <fmt/format.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <set>

#include "model.hpp"
#include "random_rules.hpp"
#include "sched/ast/print.hpp"
#include "sched/evaluator/timeline.hpp"
#include "support/catch.hpp"

namespace sched::test {
namespace {

using Instants = std::vector<Instant>;

struct Trial {
  Zone zone;
  Instant start;
  Instant horizon;
  std::shared_ptr<const Schedule> schedule;
  Instants all;   ///< With no run used up.
  Instants runs;  ///< With each one used.

  Trial(Pace pace, int rules, bool business = false) {
    static const auto zones = std::make_shared<const ZoneDatabase>();
    zone = *zones->find(any_zone_name());
    start = any_start(zone);
    horizon = start + std::chrono::days{pace == Pace::calendar ? 800 : 8};
    ast::RuleList syntax;
    for (int rule = 0; rule < rules; ++rule)
      syntax.rules.push_back((business ? any_business_rule : any_rule)(pace, start));
    const ast::Set workdays =
        business ? any_workdays() : ast::Set{{{ast::Weekdays{std::chrono::Monday, std::chrono::Friday}}}};
    RC_LOG() << fmt::format("{} in {} at {}, workdays {}\n", ast::print(syntax), zone.name(), zone.iso(start),
                            ast::print(workdays));
    Diagnostics refusals;
    NameMap<ast::Set> sets;
    sets.emplace("workdays", workdays);
    const auto library = std::make_shared<const SetLibrary>(std::move(sets), nullptr, refusals);
    schedule = Schedule::compile(syntax, {library, zones, zone}, refusals);
    RC_PRE(refusals.empty());

    std::set<Instant> every;
    std::set<Instant> used;
    for (const ast::Rule& rule : syntax.rules) {
      const Modelled modelled = model(rule, workdays, zone, start, horizon);
      if (modelled.runs > 0) every.insert(modelled.instants.begin(), modelled.instants.end());
      used.insert(modelled.instants.begin(), modelled.instants.begin() + static_cast<std::ptrdiff_t>(modelled.runs));
    }
    all.assign(every.begin(), every.end());
    runs.assign(used.begin(), used.end());
  }

  /// On, just beside or far from an occurrence.
  [[nodiscard]] Instant any_instant() const {
    if (all.empty() || any_number(0, 2) == 0) return start + (horizon - start) / 9973 * any_number(0, 9973);
    const Instant at = all[static_cast<std::size_t>(any_number(0, static_cast<int>(all.size()) - 1))];
    return std::clamp(at + Duration{any_number(-1, 1)}, start, horizon);
  }

  [[nodiscard]] Instants streamed(const Timeline& timeline) const {
    Instants instants;
    for (const Occurrence& next : timeline.after(start)) {
      if (next.at > horizon) break;
      instants.push_back(next.at);
    }
    return instants;
  }

  void require_same(const Instants& found, const Instants& expected) const {
    const auto [left, right] = std::ranges::mismatch(found, expected);
    const std::string first_found = left == found.end() ? "the end" : zone.iso(*left);
    const std::string first_expected = right == expected.end() ? "the end" : zone.iso(*right);
    RC_ASSERT(first_found == first_expected);
  }

  /// `next_after`, `count` and `latest` against the instants that the timeline is known to have.
  void require_queries_agree(const Timeline& timeline, const Instants& known) const {
    for (int probe = 0; probe < 6; ++probe) {
      const Instant one = any_instant();
      const Instant other = any_instant();
      const auto [after, until] = std::minmax(one, other);
      RC_LOG() << fmt::format("after {} until {}\n", zone.iso(after), zone.iso(until));
      const auto first = std::ranges::upper_bound(known, after);
      const auto end = std::ranges::upper_bound(known, until);
      const std::optional<Occurrence> next = timeline.next_after(after);
      require_same(next && next->at <= horizon ? Instants{next->at} : Instants{},
                   first != known.end() ? Instants{*first} : Instants{});
      RC_ASSERT(timeline.count(after, until) == static_cast<std::uint64_t>(end - first));

      const int most = any_number(0, 5);
      Instants latest;
      for (const Occurrence& found : timeline.latest(after, until, static_cast<std::size_t>(most)))
        latest.push_back(found.at);
      require_same(latest, {end - std::min<std::ptrdiff_t>(most, end - first), end});
    }
  }
};

/// From any instant, the search backwards finds the run before it.
void require_previous_agrees(const Trial& trial, const Timeline& timeline, const Instants& runs) {
  for (int probe = 0; probe < 12; ++probe) {
    const Instant before = trial.any_instant();
    RC_LOG() << fmt::format("before {}\n", trial.zone.iso(before));
    const auto end = std::ranges::lower_bound(runs, before);
    const std::optional<Occurrence> last = timeline.previous_before(before);
    trial.require_same(last && last->at > trial.start ? Instants{last->at} : Instants{},
                       end != runs.begin() ? Instants{end[-1]} : Instants{});
  }
}

bool says_it_fires(const Timeline& timeline, Instant at) {
  return std::ranges::any_of(timeline.judge(at), [](const Verdict& verdict) {
    return verdict.kind == Verdict::Kind::fires || verdict.kind == Verdict::Kind::fires_moved ||
           verdict.kind == Verdict::Kind::fires_after_gap;
  });
}

void agrees_with_model(Pace pace, int rules, bool business = false) {
  const Trial trial{pace, rules, business};
  const Timeline timeline{trial.schedule, trial.start};
  trial.require_same(trial.streamed(timeline), trial.runs);
  trial.require_queries_agree(timeline, trial.all);
  require_previous_agrees(trial, timeline, trial.runs);
  for (int probe = 0; probe < 6; ++probe) {
    const Instant at = trial.any_instant();
    RC_LOG() << fmt::format("judged at {}\n", trial.zone.iso(at));
    RC_ASSERT(says_it_fires(timeline, at) == std::ranges::binary_search(trial.runs, at));
  }

  // As the event loop goes about it.
  Instants spent;
  Usage used;
  for (auto next = timeline.next_after(trial.start); next && next->at <= trial.horizon;
       next = timeline.next_after(next->at, used)) {
    RC_ASSERT(timeline.spend(next->at, used) == std::vector{next->rule});
    spent.push_back(next->at);
  }
  trial.require_same(spent, trial.runs);
}

void jitter_keeps_order() {
  const Trial trial{Pace::within_a_day, any_number(1, 2)};
  RC_PRE(trial.runs == trial.all);
  const Duration most = std::chrono::minutes{any_number(1, 600)};
  const Timeline timeline{trial.schedule, trial.start, {most, static_cast<std::uint64_t>(any_number(0, 1000))}};
  const Instants delayed = trial.streamed(timeline);
  RC_ASSERT(delayed.size() <= trial.runs.size());
  RC_ASSERT(delayed.size() + 1 >= trial.runs.size());
  for (std::size_t index = 0; index < delayed.size(); ++index) {
    RC_ASSERT(delayed[index] >= trial.runs[index] && delayed[index] < trial.runs[index] + most);
    if (index + 1 < trial.runs.size()) RC_ASSERT(delayed[index] < trial.runs[index + 1]);
  }
  trial.require_queries_agree(timeline, delayed);
  if (delayed.size() > 1) RC_ASSERT(timeline.previous_before(delayed.back())->at == delayed[delayed.size() - 2]);
  if (!delayed.empty()) {
    Usage used;
    RC_ASSERT(timeline.spend(delayed.back(), used).size() == 1U);
    RC_ASSERT(says_it_fires(timeline, delayed.back()));
  }
}

template <class Property>
bool holds(const char* name, const Property& property) {
  setenv("RC_PARAMS", "seed=20270102 max_success=150", 0);
  return rc::check(name, property);
}

TEST_CASE("the evaluator agrees with a day-by-day model") {
  CHECK(holds("periods of hours or less", [] { agrees_with_model(Pace::within_a_day, 1); }));
  CHECK(holds("periods of days or more", [] { agrees_with_model(Pace::calendar, 1); }));
  CHECK(holds("several rules", [] { agrees_with_model(static_cast<Pace>(any_number(0, 3) / 3), any_number(2, 3)); }));
}

TEST_CASE("business calendars agree with the model") {
  CHECK(holds("business calendars",
              [] { agrees_with_model(any_number(0, 4) == 4 ? Pace::within_a_day : Pace::calendar, 1, true); }));
}

TEST_CASE("jitter delays each occurrence short of the next") { CHECK(holds("jitter", jitter_keeps_order)); }

}  // namespace
}  // namespace sched::test
