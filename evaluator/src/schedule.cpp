#include "sched/evaluator/schedule.hpp"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "resolve/resolve.hpp"
#include "rules/bound_rule.hpp"
#include "sched/ast/print.hpp"

namespace sched {

using evaluation::BareCron;

namespace {

/// The named sets that some rules use, directly or not.
class UsedSets {
 public:
  explicit UsedSets(const std::vector<ResolvedRule>& rules) {
    for (const ResolvedRule& rule : rules) {
      if (rule.workdays) add_name(rule.workdays.get());
      for (const ResolvedSet& set : rule.allowed) add_names(set);
      for (const ResolvedSet& set : rule.forbidden) add_names(set);
    }
    for (std::size_t read = 0; read < found_.size();) add_names(found_[read++]->set);
  }

  [[nodiscard]] std::string definitions() const {
    std::string text;
    for (const auto& entry : by_name_) {
      const auto define = [&] {
        return ast::print(ast::Statement{ast::SetDefinition{{entry.first}, entry.second->set.spelled(renamed_)}}) +
               '\n';
      };
      text += renamed_.empty() ? entry.second->definition.get(define) : define();
    }
    return text;
  }

 private:
  void add_names(const ResolvedSet& set) {
    for (const Term& term : set.terms) {
      each_subset(term, [this](const ResolvedSet& inner) { add_names(inner); });
      if (const auto* reference = std::get_if<SetReference>(&term.value)) add_name(reference->target.get());
    }
  }

  void add_name(const NamedSet* named) {
    if (!seen_.insert(named).second) return;
    found_.push_back(named);
    // A set that a later one hides needs another name. The rules' own names come first, and so stay.
    std::string name = named->name;
    for (int copy = 2; !by_name_.emplace(name, named).second; ++copy) name = named->name + "." + std::to_string(copy);
    if (name != named->name) renamed_.emplace(named, name);
  }

  std::set<const NamedSet*> seen_;
  std::vector<const NamedSet*> found_;
  NameMap<const NamedSet*> by_name_;
  std::map<const NamedSet*, std::string> renamed_;
};

bool is_costly(const std::vector<ResolvedRule>& rules) {
  const auto is_large = [](const std::vector<ResolvedSet>& sets) {
    return sets.size() > 8 || std::ranges::any_of(sets, [](const ResolvedSet& set) { return set.size > 100; });
  };
  return rules.size() > 1 || rules[0].series() != nullptr || rules[0].milliseconds() != nullptr ||
         rules[0].counts_business_days() || is_large(rules[0].allowed) || is_large(rules[0].forbidden);
}

}  // namespace

std::optional<BareCron> BareCron::pack(const ast::Rule& rule) {
  const auto* cron = std::get_if<ast::Cron>(&rule.head);
  if (cron == nullptr || rule.has_clauses() || rule.foreign || !cron->years.empty()) return {};
  if (cron->days_before_last != 0 || cron->nearest_weekdays != 0 || cron->ranked_weekdays != 0) return {};
  BareCron bare{.wide = {cron->second.values, cron->minute.values}, .span = rule.span};
  for (std::size_t place = 0; place < ast::cron_fields.size(); ++place) {
    const ast::CronField& field = cron->*ast::cron_fields[place];
    const std::uint32_t begin = field.text_size == 0 ? 0 : field.text_begin - rule.span.begin;
    if ((begin | field.text_size | field.step) > 0xff) return {};
    bare.spellings[place] = {static_cast<std::uint8_t>(begin), static_cast<std::uint8_t>(field.text_size),
                             static_cast<std::uint8_t>(field.step), field.starred};
    if (place >= 2) bare.narrow[place - 2] = static_cast<std::uint32_t>(field.values);
  }
  return bare;
}

ast::Cron BareCron::unpack() const {
  const auto field = [this](std::size_t place, std::uint64_t values) {
    const auto [begin, size, step, starred] = spellings[place];
    return ast::CronField{values, step, starred, size, span.begin + begin};
  };
  return {field(0, wide[0]),   field(1, wide[1]),   field(2, narrow[0]),
          field(3, narrow[1]), field(4, narrow[2]), field(5, narrow[3])};
}

Schedule::Schedule(std::vector<ResolvedRule> rules, Zone default_zone)
    : rules_(RuleList{std::move(rules)}), default_zone_(std::move(default_zone)) {}

std::shared_ptr<const Schedule> Schedule::compile(ast::RuleList syntax, const Vocabulary& vocabulary,
                                                  Diagnostics& diagnostics) {
  if (syntax.rules.empty()) {
    diagnostics.push_back({syntax.span, "a schedule needs a rule"});
    return nullptr;
  }
  if (const auto bare = syntax.rules.size() == 1 ? BareCron::pack(syntax.rules[0]) : std::nullopt)
    return std::make_shared<const Schedule>(*bare, vocabulary.zone);
  evaluation::split_series(syntax.rules);
  const std::size_t errors = diagnostics.size();
  std::vector<ResolvedRule> resolved;
  resolved.reserve(syntax.rules.size());
  for (ast::Rule& rule : syntax.rules)
    resolved.push_back(evaluation::resolve_rule(std::move(rule), vocabulary, diagnostics));
  return diagnostics.size() == errors ? std::make_shared<Schedule>(std::move(resolved), vocabulary.zone) : nullptr;
}

const std::vector<ResolvedRule>& Schedule::outline() const {
  static const std::vector<ResolvedRule> any_bare_cron{{.head = ast::Cron{}}};
  return is_bare() ? any_bare_cron : std::get<RuleList>(rules_).rules;
}

ResolvedRule Schedule::rule(std::size_t rule) const {
  const auto* bare = std::get_if<BareCron>(&rules_);
  if (bare == nullptr) return outline().at(rule);
  return {.head = bare->unpack(), .zone = default_zone_, .span = bare->span};
}

std::vector<ResolvedRule> Schedule::rules() const { return is_bare() ? std::vector{rule(0)} : outline(); }
const Zone& Schedule::zone(std::size_t rule) const { return is_bare() ? default_zone_ : outline().at(rule).zone; }

bool Schedule::is_single_day(std::size_t rule) const {
  const ResolvedRule& one = outline().at(rule);
  return one.cadence() == Cadence::once || (one.cadence() == Cadence::calendar && one.coming_day());
}

bool Schedule::runs_at_startup(std::size_t rule) const {
  return outline().at(rule).cadence() == Cadence::startup && outline()[rule].delay() == Duration{};
}

bool Schedule::has_cadence(Cadence cadence) const {
  return std::ranges::count(outline(), cadence, &ResolvedRule::cadence) > 0;
}

std::optional<Duration> Schedule::startup_delay() const {
  std::optional<Duration> shortest;
  for (const ResolvedRule& one : outline()) {
    if (one.cadence() == Cadence::startup) shortest = std::min(shortest.value_or(Duration::max()), one.delay());
  }
  return shortest;
}

bool Schedule::has_fixed_due_times() const {
  return std::ranges::all_of(outline(), &ResolvedRule::has_fixed_due_times);
}
bool Schedule::is_fixed_time(std::size_t index) const { return rule(index).is_fixed_time(); }
bool Schedule::has_picks() const { return std::ranges::any_of(outline(), &ResolvedRule::has_picks); }

ast::RuleList Schedule::spelled() const {
  ast::RuleList syntax;
  for (std::size_t index = 0; index < size(); ++index) syntax.rules.push_back(rule(index).spelled());
  return syntax;
}

std::string Schedule::canonical(std::size_t index) const { return ast::print_redacted(rule(index).spelled()); }
std::string Schedule::canonical() const { return ast::print_redacted(spelled()); }

ScheduleText Schedule::text() const {
  return {ast::print(spelled()), default_zone_.name(), UsedSets{outline()}.definitions()};
}

std::shared_ptr<const Schedule> Schedule::without_presets() const {
  std::vector<ResolvedRule> changed = rules();
  for (ResolvedRule& one : changed) one.preset.clear();
  return std::make_shared<const Schedule>(std::move(changed), default_zone_);
}

bool Schedule::moves_runs() const {
  return std::ranges::any_of(outline(), [](const ResolvedRule& one) {
    const bool counts_days = one.allows().has(trait::workdays) && one.allows().has(trait::month_days | trait::shifted);
    return one.cadence() == Cadence::calendar &&
           (one.otherwise || counts_days || one.implied_day() == ImpliedDay::first_free);
  });
}

std::shared_ptr<const Schedule> Schedule::without_exceptions() const {
  std::vector<ResolvedRule> changed = rules();
  for (ResolvedRule& one : changed) {
    one.forbidden.clear();
    one.otherwise.reset();
  }
  return std::make_shared<const Schedule>(std::move(changed), default_zone_);
}

std::shared_ptr<const Schedule> Schedule::with_zones(const std::shared_ptr<const ZoneDatabase>& zones) const {
  const auto renewed = [&zones](const Zone& zone) { return zones->find(zone.name()).value_or(zone); };
  if (const auto* bare = std::get_if<BareCron>(&rules_))
    return std::make_shared<const Schedule>(*bare, renewed(default_zone_));
  std::vector<ResolvedRule> changed = rules();
  for (ResolvedRule& one : changed) one.zone = renewed(one.zone);
  return std::make_shared<const Schedule>(std::move(changed), renewed(default_zone_));
}

std::shared_ptr<const Schedule> Schedule::with_picks(std::uint64_t seed) const {
  std::vector<ResolvedRule> changed = rules();
  for (ResolvedRule& one : changed) {
    if (one.has_picks()) ast::apply_picks(std::get<ast::Cron>(one.head), one.foreign->picks, seed);
  }
  return std::make_shared<const Schedule>(std::move(changed), default_zone_);
}

std::shared_ptr<const evaluation::BoundRules> Schedule::bind(Instant start, const Anchors* anchors) const {
  const auto* list = std::get_if<RuleList>(&rules_);
  if (list == nullptr || !is_costly(list->rules) || (anchors != nullptr && !has_fixed_due_times()))
    return std::make_shared<const evaluation::BoundRules>(*this, start, anchors);
  // Bound rules remember what long searches found, so each new timeline of one job gets the same.
  static std::mutex mutex;  // One for all schedules keeps each small. It is not held while rules are bound.
  std::unique_lock lock{mutex};
  if (list->last_bound && list->last_bound->start == start) return list->last_bound;
  lock.unlock();
  auto bound = std::make_shared<const evaluation::BoundRules>(*this, start);
  lock.lock();
  return list->last_bound = std::move(bound);
}

bool same_preset(const ast::Params& one, const ast::Params& other) {
  return std::ranges::is_permutation(one, other, [](const ast::Param& a, const ast::Param& b) {
    return same_name(a.name, b.name) && a.value == b.value;
  });
}

}  // namespace sched
