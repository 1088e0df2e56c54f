// Timelines from text.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "sched/evaluator/timeline.hpp"
#include "sched/grammar/parse.hpp"
#include "support/catch.hpp"

namespace sched::test {

/// `2027-01-08 16:20`, in `zone` unless it has an offset.
inline Instant instant(std::string_view text, const Zone& zone = {}) {
  Diagnostics diagnostics;
  return resolve(grammar::parse_moment(text, diagnostics).value(), zone, {}).value();
}

inline std::shared_ptr<const SetLibrary> library_of(std::string_view definitions, Diagnostics& diagnostics,
                                                    std::shared_ptr<const SetLibrary> outer = {}) {
  NameMap<ast::Set> sets;
  const auto take = [&sets](ast::Statement&& statement) {
    auto& [name, set] = std::get<ast::SetDefinition>(statement);
    sets.emplace(name.value, std::move(set));
  };
  grammar::parse_plan(definitions, take, diagnostics);
  return std::make_shared<const SetLibrary>(std::move(sets), std::move(outer), diagnostics);
}

/// Each diagnostic as `the text at fault: message (hint)`, one a line.
inline std::string spell_out(const Diagnostics& diagnostics, std::string_view source) {
  std::string text;
  for (const Diagnostic& one : diagnostics) {
    text += std::string{source.substr(one.span.begin, one.span.end - one.span.begin)} + ": " + one.message;
    text += one.hint.empty() ? "\n" : " (" + one.hint + ")\n";
  }
  return text;
}

/// A zone and named sets for phrases to be read in.
struct Setting {
  Vocabulary vocabulary;

  explicit Setting(std::string_view zone = "UTC", std::string_view definitions = "") {
    static const auto zones = std::make_shared<const ZoneDatabase>();
    Diagnostics diagnostics;
    vocabulary = {library_of(definitions, diagnostics), zones, zones->find(zone).value()};
    REQUIRE(spell_out(diagnostics, definitions).empty());
  }

  [[nodiscard]] std::shared_ptr<const Schedule> compile(std::string_view phrase, Diagnostics& diagnostics) const {
    std::optional<ast::Job> job = grammar::parse_phrase(phrase, diagnostics);
    return job ? Schedule::compile(std::move(job->schedule), vocabulary, diagnostics) : nullptr;
  }

  [[nodiscard]] Instant at(std::string_view moment) const { return instant(moment, vocabulary.zone); }

  [[nodiscard]] Timeline timeline(std::string_view phrase, std::string_view start) const {
    Diagnostics diagnostics;
    auto schedule = compile(phrase, diagnostics);
    if (!schedule) FAIL(spell_out(diagnostics, phrase));
    return {std::move(schedule), at(start)};
  }

  /// The first `count` as `2027-01-08T16:20`, with seconds only if any, and then `end` if there are fewer.
  [[nodiscard]] std::string first(const Timeline& timeline, int count) const {
    std::string text;
    for (const Occurrence& next : timeline.after(timeline.start()) | std::views::take(count)) {
      std::string spelled = vocabulary.zone.iso(next.at);
      spelled.resize(spelled.size() - 6);
      text += (spelled.ends_with(":00") ? spelled.substr(0, 16) : spelled) + " ";
      --count;
    }
    return count > 0 ? text + "end" : text.substr(0, text.size() - 1);
  }
};

}  // namespace sched::test
