#include "sched/evaluator/set_library.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "sched/ast/print.hpp"
#include "sets/compile_set.hpp"
#include "sets/unknown_set.hpp"

namespace sched {

struct SetLibrary::State {
  struct Entry {
    enum class Status : std::uint8_t { unchecked, being_checked, sound, broken };
    ast::Set syntax;
    Status status = Status::unchecked;
    int height = 1;  ///< The levels of names and groups in it.
    // Each is made when first asked for.
    mutable std::once_flag once_compiled;
    mutable std::once_flag once_printed;
    mutable evaluation::SharedSet compiled;
    mutable std::string definition;
  };

  NameMap<Entry> entries;
  std::shared_ptr<const SetLibrary> outer;

  /// The entry, and the library in which its own names are looked up.
  static std::pair<const Entry*, const SetLibrary*> look_up(const SetLibrary* library, std::string_view name) {
    for (; library != nullptr; library = library->state_->outer.get()) {
      const NameMap<Entry>& entries = library->state_->entries;
      if (const auto found = entries.find(name); found != entries.end()) return {&found->second, library};
    }
    return {};
  }

  /// Visits each set once, and never recurses past the limit on nesting.
  struct Checker {
    const SetLibrary& library;
    Diagnostics& diagnostics;
    std::vector<std::string_view> path;
    bool depth_reported = false;

    void check(std::string_view name, Entry& entry) {
      if (entry.status != Entry::Status::unchecked) return;
      entry.status = Entry::Status::being_checked;
      path.push_back(name);
      bool sound = true;
      ast::each_name(entry.syntax.items, [&](const std::string& used, Span span, int depth) {
        sound &= check_use(entry, used, span, depth);
      });
      path.pop_back();
      entry.status = sound ? Entry::Status::sound : Entry::Status::broken;
    }

    bool check_use(Entry& user, const std::string& name, Span span, int depth) {
      const Entry* used = look_up(&library, name).first;
      if (used == nullptr) return fail(evaluation::unknown_set(name, span, &library));
      if (used->status == Entry::Status::being_checked) return fail(cycle(name, span));
      if (used->status == Entry::Status::unchecked) {
        if (std::ssize(path) >= limits::nesting) return too_deep(span);
        auto& [spelled, entry] = *library.state_->entries.find(name);
        check(spelled, entry);
      }
      if (used->status == Entry::Status::broken) return false;
      user.height = std::max(user.height, 1 + depth + used->height);
      return 1 + depth + used->height <= limits::nesting || too_deep(span);
    }

    bool fail(Diagnostic diagnostic) {
      diagnostics.push_back(std::move(diagnostic));
      return false;
    }

    [[nodiscard]] Diagnostic cycle(std::string_view name, Span span) const {
      const auto first = std::ranges::find_if(path, [name](std::string_view step) { return same_name(step, name); });
      return {span, fmt::format("the set '{}' contains itself", *first),
              first + 1 == path.end()
                  ? "give the new set a name of its own"
                  : fmt::format("{} contains {}", fmt::join(first, path.end(), " contains "), *first)};
    }

    /// Reported once, since a long chain of names passes the limit again and again.
    bool too_deep(Span span) {
      if (std::exchange(depth_reported, true)) return false;
      return fail({span, fmt::format("sets are nested more than {} deep, which is the limit", limits::nesting)});
    }
  };
};

SetLibrary::SetLibrary(NameMap<ast::Set> sets, std::shared_ptr<const SetLibrary> outer, Diagnostics& diagnostics)
    : state_(std::make_unique<State>()) {
  state_->outer = std::move(outer);
  for (auto& [name, set] : sets) state_->entries[name].syntax = std::move(set);
  State::Checker checker{*this, diagnostics, {}};
  for (auto& [name, entry] : state_->entries) checker.check(name, entry);
}

SetLibrary::~SetLibrary() = default;

const ast::Set* SetLibrary::find(std::string_view name) const {
  const State::Entry* entry = State::look_up(this, name).first;
  return entry != nullptr ? &entry->syntax : nullptr;
}

const std::string& SetLibrary::definition(std::string_view name) const {
  const State::Entry& entry = *State::look_up(this, name).first;
  std::call_once(entry.once_printed, [&] {
    entry.definition = ast::print(ast::Statement{ast::SetDefinition{{lower_case(name)}, entry.syntax}}) + '\n';
  });
  return entry.definition;
}

std::vector<std::string_view> SetLibrary::names() const {
  std::vector<std::string_view> names = state_->outer ? state_->outer->names() : std::vector<std::string_view>{};
  std::erase_if(names, [this](std::string_view name) { return state_->entries.contains(name); });
  // Many unknown names among many sets would take quadratic time.
  constexpr std::size_t most = 500;
  for (const auto& [name, entry] : state_->entries) {
    if (names.size() >= most) break;
    names.emplace_back(name);
  }
  return names;
}

evaluation::SharedSet SetLibrary::compiled(std::string_view name) const {
  const auto found = State::look_up(this, name);
  const State::Entry* entry = found.first;
  if (entry == nullptr || entry->status != State::Entry::Status::sound) return nullptr;
  std::call_once(entry->once_compiled,
                 [&] { entry->compiled = evaluation::compile_set(entry->syntax.items, found.second); });
  return entry->compiled;
}

}  // namespace sched
