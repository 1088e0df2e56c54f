// From a resolved set to its masks.
#include <algorithm>
#include <utility>

#include "sets/compiled_set.hpp"

namespace sched::evaluation {
namespace {

class SetBuilder {
 public:
  explicit SetBuilder(SetTraits traits) { set_->traits = traits; }

  void operator()(const auto& days) { set_->kinds.add(days); }
  void operator()(const ast::SingleDate& date) { own_dates().add(date); }
  void operator()(const ast::DateRange& range) { own_dates().add(range); }
  void operator()(const ast::Time& time) { (*this)(ast::Window{time.of_day, time.of_day}); }
  void operator()(const ast::Window& window) {
    const TimeOfDay overnight = window.closes < window.opens ? day_length : 0;
    set_->times.push_back(
        {static_cast<TimeOfDay>(window.opens.count()), static_cast<TimeOfDay>(window.closes.count()) + overnight});
  }

  /// A group for each day that it touches.
  void operator()(const ast::WeeklyWindow& weekly) {
    auto days = static_cast<int>((weekly.last - weekly.first).count());
    if (days == 0 && weekly.closes < weekly.opens) days = 7;
    const TimeOfDay closes = days * day_length + static_cast<TimeOfDay>(weekly.closes.count());
    for (int day = 0; day * day_length <= closes; ++day) {
      const std::chrono::weekday weekday = weekly.first + std::chrono::days{day};
      const TimeRange hours{static_cast<TimeOfDay>(weekly.opens.count()) - day * day_length,
                            std::min(closes - day * day_length, day_length - 1)};
      SetBuilder part{trait::weekdays | trait::times | trait::windows};
      part(ast::Weekdays{weekday, weekday});
      part.set_->times = {hours};
      part.set_->fills_day = hours.opens <= 0 && hours.closes == day_length - 1;
      set_->groups.add(std::move(part).finish());
    }
  }

  void operator()(const ResolvedSet& block) {
    SharedMasks group = compile_set(block);
    if (group->groups.empty()) return set_->groups.add(std::move(group));
    // A block with groups only lists alternatives, which can as well stand here.
    set_->groups.add(group->groups);
    if (!group->has_dates() && group->differences.empty()) return;
    SetBuilder dates_alone{group->differences.empty() ? block.own : block.all};
    dates_alone.share_dates(*group);
    set_->groups.add(std::move(dates_alone).finish());
  }

  void operator()(const ShiftedSet& shifted) { set_->shifts.push_back({shifted.offset, compile_set(*shifted.base)}); }
  void operator()(const SetDifference& difference) {
    set_->differences.push_back({compile_set(*difference.kept), compile_set(*difference.removed)});
  }

  /// Shares its dates and groups.
  void operator()(const SetReference& reference) {
    const CompiledSet& other = *masks_of(*reference.target);
    set_->kinds.add(other.kinds);
    share_dates(other);
    set_->groups.add(other.groups);
    append(set_->times, other.times);
  }

  [[nodiscard]] SharedMasks finish() && {
    if (dates_) {
      dates_->seal();
      set_->dates.add(std::move(dates_));
    }
    set_->seal();
    return std::move(set_);
  }

 private:
  void share_dates(const CompiledSet& other) {
    set_->dates.add(other.dates);
    append(set_->shifts, other.shifts);
    append(set_->differences, other.differences);
  }

  Dates& own_dates() {
    if (!dates_) dates_ = std::make_shared<Dates>();
    return *dates_;
  }

  std::shared_ptr<CompiledSet> set_ = std::make_shared<CompiledSet>();
  std::shared_ptr<Dates> dates_;
};

}  // namespace

const SharedMasks& masks_of(const NamedSet& named) {
  return named.masks.get([&] { return compile_set(named.set); });
}

SharedMasks compile_set(const ResolvedSet& set) {
  const auto* only = set.terms.size() == 1 ? std::get_if<SetReference>(&set.terms.front().value) : nullptr;
  if (only != nullptr) return masks_of(*only->target);
  SetBuilder builder{set.all};
  for (const Term& term : set.terms) std::visit(builder, term.value);
  return std::move(builder).finish();
}

}  // namespace sched::evaluation
