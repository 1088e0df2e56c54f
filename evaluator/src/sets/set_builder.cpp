#include "sets/set_builder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <type_traits>

namespace sched::evaluation {
namespace {

template <class T>
void keep_distinct(std::vector<T>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

Dates& SetBuilder::own_dates() {
  if (!dates_) dates_ = std::make_shared<Dates>();
  return *dates_;
}

void SetBuilder::add_window(Duration opens, Duration closes) {
  Window window{static_cast<TimeOfDay>(opens.count()), static_cast<TimeOfDay>(closes.count())};
  if (window.closes < window.opens) window.closes += day_length;
  set_.times.push_back(window);
  set_.traits |= {.times = true, .overnight = window.closes >= day_length};
}

void SetBuilder::add_group(const SharedSet& group) {
  set_.traits |= group->traits;
  set_.traits.timed_groups |= group->traits.times;
  set_.has_nested_group |= group->has_nested_group;
  set_.has_ambiguous_group |= group->has_ambiguous_group || group->is_ambiguous();
  if (group->groups.empty()) {
    set_.groups.push_back(group);
  } else if (group->times.empty() && group->kinds.empty()) {
    // Such a block only lists alternatives, which can as well stand here.
    set_.groups.insert(set_.groups.end(), group->groups.begin(), group->groups.end());
    if (!group->dates.empty())
      set_.groups.push_back(std::make_shared<const CompiledSet>(CompiledSet{.dates = group->dates}));
  } else {
    set_.has_nested_group = true;
  }
}

void SetBuilder::add(const ast::Item& item, const SetLibrary* library) {
  const auto add_value = [&]<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, ast::Time>) {
      add_window(value.of_day, value.of_day);
    } else if constexpr (std::is_same_v<Value, ast::Window>) {
      add_window(value.opens, value.closes);
      set_.traits.windows = true;
    } else if constexpr (std::is_same_v<Value, ast::SingleDate> || std::is_same_v<Value, ast::DateRange>) {
      own_dates().add(value);
      set_.has_date_range |= std::is_same_v<Value, ast::DateRange>;
    } else if constexpr (std::is_same_v<Value, ast::Set>) {
      add_group(compile_set(value.items, library));
    } else if constexpr (std::is_same_v<Value, ast::SetName>) {
      if (const SharedSet named = library != nullptr ? library->compiled(value.name) : nullptr) add(*named);
    } else {
      set_.kinds.add(value);
    }
  };
  std::visit(add_value, item.value);
}

void SetBuilder::add(const CompiledSet& other) {
  set_.kinds.add(other.kinds);
  set_.dates.insert(set_.dates.end(), other.dates.begin(), other.dates.end());
  set_.times.insert(set_.times.end(), other.times.begin(), other.times.end());
  set_.groups.insert(set_.groups.end(), other.groups.begin(), other.groups.end());
  set_.traits |= other.traits;
  set_.has_date_range |= other.has_date_range;
  set_.has_ambiguous_group |= other.has_ambiguous_group;
  set_.has_nested_group |= other.has_nested_group;
}

SharedSet SetBuilder::finish() && {
  if (dates_) {
    dates_->seal();
    set_.traits |= {.days = true,
                    .easter = dates_->has_easter(),
                    .far_from_easter = dates_->has_far_from_easter(),
                    .relative = dates_->has_relative()};
    set_.dates.push_back(std::move(dates_));
  }
  set_.traits |= {.days = set_.kinds.names_days(), .months = set_.kinds.names_months()};
  // Names that lead to the same items by several ways must not multiply them.
  keep_distinct(set_.dates);
  keep_distinct(set_.times);
  keep_distinct(set_.groups);
  return std::make_shared<const CompiledSet>(std::move(set_));
}

SharedSet compile_set(std::span<const ast::Item> items, const SetLibrary* library) {
  if (const auto* name = items.size() == 1 ? std::get_if<ast::SetName>(&items.front().value) : nullptr) {
    if (SharedSet named = library != nullptr ? library->compiled(name->name) : nullptr) return named;
  }
  SetBuilder builder;
  for (const ast::Item& item : items) builder.add(item, library);
  return std::move(builder).finish();
}

Diagnostic unknown_set(const std::string& name, Span span, const SetLibrary* library,
                       std::span<const std::string_view> others) {
  std::vector<std::string_view> candidates = library != nullptr ? library->names() : std::vector<std::string_view>{};
  candidates.insert(candidates.end(), others.begin(), others.end());
  std::string hint = did_you_mean(name, candidates);
  // `holidays` is near in meaning to each country's set, and no nearer to one than to another.
  const std::string ending = "-" + lower_case(name);
  std::erase_if(candidates, [&](std::string_view other) { return !lower_case(other).ends_with(ending); });
  if (hint.empty() && !candidates.empty()) {
    hint = fmt::format("name one of {}, or define it in the plan", fmt::join(candidates, ", "));
  }
  if (hint.empty()) hint = fmt::format("define it in the plan, as in '{}: [sat sun]'", name);
  return {span, fmt::format("unknown set '{}'", name), std::move(hint)};
}

}  // namespace sched::evaluation
