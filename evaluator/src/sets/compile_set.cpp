#include "sets/compile_set.hpp"

#include <type_traits>
#include <utility>

namespace sched::evaluation {
namespace {

SharedSet set_named(const ast::SetName& name, const SetLibrary* library) {
  return library != nullptr ? library->compiled(name.name) : nullptr;
}

class SetBuilder {
 public:
  void add(const ast::Item& item, const SetLibrary* library) {
    const auto add_value = [&]<class Value>(const Value& value) {
      if constexpr (std::is_same_v<Value, ast::Time>) {
        add_window(value.of_day, value.of_day);
      } else if constexpr (std::is_same_v<Value, ast::Window>) {
        add_window(value.opens, value.closes);
        set_->traits.windows = true;
      } else if constexpr (std::is_same_v<Value, ast::SingleDate> || std::is_same_v<Value, ast::DateRange>) {
        if (!dates_) dates_ = std::make_shared<Dates>();
        dates_->add(value);
        set_->has_date_range |= std::is_same_v<Value, ast::DateRange>;
      } else if constexpr (std::is_same_v<Value, ast::WeeklyWindow>) {
        add_weekly(value);
      } else if constexpr (std::is_same_v<Value, ast::Set>) {
        add_group(compile_set(value.items, library));
      } else if constexpr (std::is_same_v<Value, ast::SetName>) {
        if (const SharedSet named = set_named(value, library)) add_items_of(*named);
      } else {
        set_->kinds.add(value);
      }
    };
    std::visit(add_value, item.value);
  }

  [[nodiscard]] SharedSet finish() && {
    CompiledSet& set = *set_;
    if (dates_) {
      dates_->seal();
      set.traits |= {.days = true,
                     .beyond_weekdays = true,
                     .easter = dates_->has_easter(),
                     .far_from_easter = dates_->has_far_from_easter(),
                     .relative = dates_->has_relative()};
      set.dates.add(std::move(dates_));
    }
    set.seal();
    return std::move(set_);
  }

 private:
  void add_window(Duration opens, Duration closes) {
    Window window{static_cast<TimeOfDay>(opens.count()), static_cast<TimeOfDay>(closes.count())};
    if (window.closes < window.opens) window.closes += day_length;
    set_->times.push_back(window);
    set_->traits |= {.times = true, .overnight = window.closes >= day_length};
  }

  /// A group for each day that it touches. On the later days it has opened before midnight.
  void add_weekly(const ast::WeeklyWindow& weekly) {
    set_->has_weekly_window = true;
    auto days = static_cast<int>((weekly.last - weekly.first).count());
    if (days == 0 && weekly.closes < weekly.opens) days = 7;
    const TimeOfDay closes = days * day_length + static_cast<TimeOfDay>(weekly.closes.count());
    for (int day = 0; day * day_length <= closes; ++day) {
      const std::chrono::weekday weekday = weekly.first + std::chrono::days{day};
      SetBuilder part;
      part.set_->kinds.add(ast::Weekdays{weekday, weekday});
      part.set_->times.push_back({static_cast<TimeOfDay>(weekly.opens.count()) - day * day_length,
                                  std::min(closes - day * day_length, day_length - 1)});
      part.set_->fills_day = part.set_->times[0].opens <= 0 && part.set_->times[0].closes == day_length - 1;
      part.set_->traits = {.times = true, .windows = true};
      add_group(std::move(part).finish());
    }
  }

  void take_traits_of(const CompiledSet& other) {
    set_->traits |= other.traits;
    set_->has_ambiguous_group |= other.has_ambiguous_group;
    set_->has_nested_group |= other.has_nested_group;
  }

  void add_group(SharedSet group) {
    take_traits_of(*group);
    set_->traits.timed_groups |= group->traits.times;
    set_->has_ambiguous_group |= group->is_ambiguous();
    if (group->groups.empty()) {
      set_->groups.add(std::move(group));
    } else if (group->times.empty() && group->kinds.empty()) {
      // Such a block only lists alternatives, which can as well stand here.
      set_->groups.add(group->groups);
      if (group->dates.empty()) return;
      SetBuilder dates_alone;
      dates_alone.set_->dates.add(group->dates);
      set_->groups.add(std::move(dates_alone).finish());
    } else {
      set_->has_nested_group = true;
    }
  }

  /// Shares its dates and groups.
  void add_items_of(const CompiledSet& other) {
    take_traits_of(other);
    set_->has_date_range |= other.has_date_range;
    set_->has_weekly_window |= other.has_weekly_window;
    set_->kinds.add(other.kinds);
    set_->dates.add(other.dates);
    set_->groups.add(other.groups);
    append(set_->times, other.times);
  }

  std::shared_ptr<CompiledSet> set_ = std::make_shared<CompiledSet>();
  std::shared_ptr<Dates> dates_;
};

}  // namespace

SharedSet compile_set(std::span<const ast::Item> items, const SetLibrary* library) {
  if (const auto* name = items.size() == 1 ? std::get_if<ast::SetName>(&items.front().value) : nullptr) {
    if (SharedSet named = set_named(*name, library)) return named;
  }
  SetBuilder builder;
  for (const ast::Item& item : items) builder.add(item, library);
  return std::move(builder).finish();
}

}  // namespace sched::evaluation
