// Fingerprints are stored. A change to any that a released version could give needs a new `version`, and a migration.
#include <algorithm>
#include <array>
#include <type_traits>

#include "lists.hpp"
#include "sched/ast/print.hpp"
#include "sched/evaluator/bits.hpp"
#include "sched/evaluator/schedule.hpp"

namespace sched {
namespace {

using evaluation::wrapping_bits;

constexpr std::uint64_t version = 1;

enum class Reach : std::uint8_t { own_words, whole_meaning };

struct Hash {
  std::uint64_t value = version;

  Hash& add(auto... numbers) {
    ((value = scramble(value + static_cast<std::uint64_t>(numbers) + 0x9e3779b97f4a7c15)), ...);
    return *this;
  }
};

/// A set's plain weekdays, months and days of the month as bits, and the sum of its other terms' hashes. Neither
/// depends on their order, or on which of them have a name.
using Digest = std::array<std::uint64_t, 2>;

std::uint64_t hash_of(const ResolvedSet& set, Reach reach);

Digest digest_of(const ResolvedSet& set, Reach reach) {
  std::uint64_t plain = 0;
  std::uint64_t sum = 0;
  const auto add = [&]<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, SetReference>) {
      const NamedSet& named = *value.target;
      const Digest digest = reach == Reach::own_words ? Digest{0, stable_hash(named.name)}
                                                      : named.digest.get([&] { return digest_of(named.set, reach); });
      plain |= digest[0];
      sum += digest[1];
    } else if constexpr (std::is_same_v<Value, ResolvedSet>) {
      sum += hash_of(value, reach);
    } else if constexpr (std::is_same_v<Value, ShiftedSet>) {
      sum += Hash{}
                 .add('s', value.offset.count, value.offset.unit, value.offset.named.c_encoding(),
                      hash_of(*value.base, reach))
                 .value;
    } else if constexpr (std::is_same_v<Value, SetDifference>) {
      sum += Hash{}.add('d', hash_of(*value.kept, reach), hash_of(*value.removed, reach)).value;
    } else if constexpr (std::is_same_v<Value, ast::Weekdays>) {
      plain |= wrapping_bits(value.first.c_encoding(), value.last.c_encoding(), 7);
    } else if constexpr (std::is_same_v<Value, ast::Months>) {
      plain |= wrapping_bits(unsigned{value.first} - 1, unsigned{value.last} - 1, 12) << 7;
    } else {
      if constexpr (std::is_same_v<Value, ast::MonthDays>) {
        if (value.first > 0 && value.last > 0) {
          plain |= std::uint64_t{wrapping_bits(value.first - 1, value.last - 1, 31)} << 19;
          return;
        }
      }
      sum += scramble(stable_hash(ast::print(ast::Item{value})));
    }
  };
  for (const Term& term : set.terms) std::visit(add, term.value);
  return {plain, sum};
}

std::uint64_t hash_of(const ResolvedSet& set, Reach reach) {
  const auto [plain, sum] = digest_of(set, reach);
  return Hash{}.add(plain, sum).value;
}

std::uint64_t hash_of(const ast::Moment& moment) { return stable_hash(ast::print(moment)); }

std::uint64_t hash_of(const ast::Length& length) {
  return Hash{}.add(length.months.count(), length.days.count(), length.elapsed.count()).value;
}

/// Its zone is hashed as any rule's is.
std::uint64_t hash_of(ast::Series series) {
  if (series.start) {
    series.start->zone.clear();
    for (ast::RRule& rule : series.rules) rule = with_defaults(std::move(rule), *series.start);
  }
  return stable_hash(ast::print(series));
}

std::uint64_t hash_head(const ResolvedRule& rule) {
  Hash hash;
  hash.add(rule.period().count(), rule.step().count, rule.step().unit, rule.is_fixed_time(),
           rule.cadence() == Cadence::startup);
  if (const auto* at = std::get_if<ast::At>(&rule.head)) hash.add(hash_of(at->moment));
  if (const auto* in = std::get_if<ast::In>(&rule.head)) hash.add(hash_of(in->length));
  if (const ast::Series* series = rule.series()) hash.add(hash_of(*series));
  if (const ast::Cron* cron = rule.cron()) {
    hash.add(cron->second.values, cron->minute.values, cron->hour.values, cron->day.values, cron->month.values,
             cron->weekday.values, cron->days_before_last, cron->nearest_weekdays, cron->ranked_weekdays,
             cron->either_day());
    for (const auto [first, last, step] : cron->years) hash.add(first, last, step);
  }
  return hash.value;
}

/// What another scheduler's spelling means beyond its head.
void add_foreign(const ResolvedRule& rule, const auto& add) {
  const ast::Foreign& foreign = *rule.foreign;
  if (rule.passes() != ast::Passes::as_cron) add('P', rule.passes());
  if (rule.cadence() == Cadence::elapsed && !rule.starts_now()) add('E');
  if (rule.cron() != nullptr && rule.cron()->nearest_offset != 0) add('W', rule.cron()->nearest_offset);
  for (const auto& [field, first, last, step, beside] : foreign.picks) add('H', field, first, last, step, beside);
  for (const auto [first, last] : foreign.milliseconds.runs) add('M', first, last, foreign.milliseconds.step);
}

/// Each clause adds its own letter, so a new kind of clause leaves the rules without it as they were.
std::uint64_t hash_of(const ResolvedRule& rule, Reach reach) {
  std::vector<std::uint64_t> clauses;
  const auto add = [&](char kind, auto... numbers) { clauses.push_back(Hash{}.add(kind, numbers...).value); };
  for (const ResolvedSet& set : rule.allowed) add('a', hash_of(set, reach));
  for (const ResolvedSet& set : rule.forbidden) add('n', hash_of(set, reach));
  for (const auto& at : rule.at) add('t', at.value.count());
  if (rule.offsets) {
    for (const int value : rule.offsets->values) add('o', rule.offsets->unit, value);
  }
  if (rule.delay() != Duration{}) add('d', rule.delay().count());
  if (const auto* rest = std::get_if<ast::AfterEachRun>(&rule.head)) add('r', rest->from_start);
  if (rule.cadence() == Cadence::manual) add('h');
  if (rule.from) add('f', hash_of(*rule.from));
  if (rule.until) add('u', hash_of(*rule.until));
  if (rule.lasting) add('l', hash_of(*rule.lasting));
  if (rule.times) add('x', rule.times->value);
  if (rule.otherwise) add('e', rule.otherwise->value);
  if (rule.moves_to_business_day()) add('m');
  if (rule.otherwise && rule.otherwise->within_month) add('i');
  if (rule.counts_business_days()) add('b');
  if (rule.foreign) add_foreign(rule, add);
  if (rule.workdays && reach == Reach::whole_meaning) add('w', hash_of(rule.workdays->set, reach));
  for (const ast::Param& param : rule.preset)
    add('p', name_seed(param.name), param.value.kind, stable_hash(param.value.text));
  if ((rule.own_zone || reach == Reach::whole_meaning) && rule.depends_on_zone())
    add('z', stable_hash(rule.zone.name()));

  evaluation::sort_distinct(clauses);
  Hash hash{hash_head(rule)};
  for (const std::uint64_t clause : clauses) hash.add(clause);
  return hash.value;
}

std::uint64_t hash_of(const Schedule& schedule, Reach reach) {
  Hash hash;
  for (std::size_t rule = 0; rule < schedule.size(); ++rule) hash.add(hash_of(schedule.rule(rule), reach));
  return hash.value;
}

}  // namespace

std::uint64_t Schedule::fingerprint() const { return hash_of(*this, Reach::whole_meaning); }
std::uint64_t Schedule::own_fingerprint() const { return hash_of(*this, Reach::own_words); }

}  // namespace sched
