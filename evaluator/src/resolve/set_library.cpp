#include "sched/evaluator/set_library.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <type_traits>
#include <utility>

#include "resolve/resolve.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/shorthand.hpp"

namespace sched {

/// Visits each set once, and never recurses past the limit on nesting.
struct SetLibrary::Checker {
  SetLibrary& library;
  Diagnostics& diagnostics;
  std::vector<std::string_view> path;
  bool depth_reported = false;

  void check(std::string_view name, Entry& entry) {
    if (std::exchange(entry.checked, true)) return;
    path.push_back(name);
    bool sound = evaluation::has_no_files(entry.syntax, diagnostics);
    ast::each_name(entry.syntax.items, [&](const std::string& used, Span span, int depth) {
      sound &= check_use(entry, used, span, depth);
    });
    path.pop_back();
    if (!sound) return;
    entry.resolved = std::make_shared<NamedSet>(seed_text(name), resolve(std::exchange(entry.syntax, {}), &library));
  }

  bool check_use(Entry& user, const std::string& name, Span span, int depth) {
    const Entry* used = library.look_up(name);
    if (used == nullptr)
      return !ast::weekdays_spelled(name).empty() || fail(evaluation::unknown_set(name, span, &library));
    const auto again = std::ranges::find_if(path, [&](std::string_view step) { return same_name(step, name); });
    if (again != path.end()) return fail(cycle({again, path.end()}, span));
    if (!used->checked) {
      if (std::ssize(path) >= limits::nesting) return too_deep(span);
      auto& [spelled, entry] = *library.entries_.find(name);
      check(spelled, entry);
    }
    if (!used->resolved) return false;
    user.height = std::max(user.height, 1 + depth + used->height);
    return 1 + depth + used->height <= limits::nesting || too_deep(span);
  }

  bool fail(Diagnostic diagnostic) {
    diagnostics.push_back(std::move(diagnostic));
    return false;
  }

  static Diagnostic cycle(std::span<const std::string_view> names, Span span) {
    return {span, fmt::format("the set '{}' contains itself", names[0]),
            names.size() == 1 ? "give the new set a name of its own"
                              : fmt::format("{} contains {}", fmt::join(names, " contains "), names[0])};
  }

  /// Reported once, since a long chain of names passes the limit again and again.
  bool too_deep(Span span) {
    if (std::exchange(depth_reported, true)) return false;
    return fail({span, fmt::format("sets are nested more than {} deep, which is the limit", limits::nesting)});
  }
};

SetLibrary::SetLibrary(NameMap<ast::Set> sets, std::shared_ptr<const SetLibrary> outer, Diagnostics& diagnostics)
    : outer_(std::move(outer)) {
  for (auto& [name, set] : sets) entries_[name].syntax = std::move(set);
  Checker checker{*this, diagnostics, {}};
  for (auto& [name, entry] : entries_) checker.check(name, entry);
}

const SetLibrary::Entry* SetLibrary::look_up(std::string_view name) const {
  if (const auto found = entries_.find(name); found != entries_.end()) return &found->second;
  return outer_ ? outer_->look_up(name) : nullptr;
}

std::shared_ptr<const NamedSet> SetLibrary::find(std::string_view name) const {
  const Entry* entry = look_up(name);
  return entry != nullptr ? entry->resolved : nullptr;
}

std::vector<std::string_view> SetLibrary::names() const {
  std::vector<std::string_view> names = outer_ ? outer_->names() : std::vector<std::string_view>{};
  std::erase_if(names, [this](std::string_view name) { return entries_.contains(name); });
  // Many unknown names among many sets would take quadratic time.
  constexpr std::size_t most = 500;
  for (const auto& [name, entry] : entries_) {
    if (names.size() >= most) break;
    names.emplace_back(name);
  }
  return names;
}

ResolvedSet resolve(const ast::Set& set, const SetLibrary* library) {
  const auto shared = [library](const ast::Set& inner) {
    return std::make_shared<const ResolvedSet>(resolve(inner, library));
  };
  std::vector<Term> terms;
  terms.reserve(set.items.size());
  for (const ast::Item& item : set.items) {
    const auto add = [&]<class Value>(const Value& value) {
      if constexpr (std::is_same_v<Value, ast::Set>) {
        terms.push_back({resolve(value, library), item.span});
      } else if constexpr (std::is_same_v<Value, ast::SetName>) {
        if (auto named = library != nullptr ? library->find(value.name) : nullptr) {
          terms.push_back({SetReference{value.name, std::move(named)}, item.span});
          return;
        }
        for (const ast::Weekdays days : ast::weekdays_spelled(value.name)) terms.push_back({days, item.span});
      } else if constexpr (std::is_same_v<Value, ast::Shifted>) {
        terms.push_back({ShiftedSet{value.offset, shared(value.base)}, item.span});
      } else if constexpr (std::is_same_v<Value, ast::Difference>) {
        terms.push_back({SetDifference{shared(value.kept), shared(value.removed)}, item.span});
      } else if constexpr (!std::is_same_v<Value, ast::SetFile>) {
        terms.push_back({value, item.span});
      }
    };
    std::visit(add, item.value);
  }
  return {std::move(terms), set.span};
}

}  // namespace sched
