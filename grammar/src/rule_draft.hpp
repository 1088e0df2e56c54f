// What the builders of all kinds of rule share.
#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "rule_parts.hpp"

namespace sched::grammar {

class RuleDraft {
 public:
  RuleDraft(const Match& match, RuleParts& parts, ast::Rule& rule)
      : match_(match), reader_(match.reader), rule_(rule), parts_(parts), factors_(parts.allowed.factors) {}

 protected:
  [[nodiscard]] const Factor* find(auto test) const {
    const auto found = std::ranges::find_if(factors_, test);
    return found == factors_.end() ? nullptr : &*found;
  }
  [[nodiscard]] const Factor* find_kind(Factor::Kind kind) const {
    return find([&](const Factor& factor) { return factor.kind == kind; });
  }
  [[nodiscard]] const Factor* find_trait(Piece::Trait trait) const {
    return find([&](const Factor& factor) { return factor.has(trait); });
  }
  [[nodiscard]] std::string text(Span span) const { return reader_.excerpt(span); }

  [[noreturn]] void refuse_clause(Span span, std::string_view head, std::string_view hint) const {
    reader_.complain(span, fmt::format("does not go with {}", head), hint);
  }

  [[noreturn]] void refuse_no_period(std::string_view example) const {
    match_.complain("does not say how often to run", fmt::format("begin with a period, as in '{}'", example));
  }

  /// `monday night at 2` is on Tuesday to some.
  void check_night() const {
    const Factor* clocks = find_kind(Factor::Kind::clock);
    if (!parts_.daypart || static_cast<Daypart>(parts_.daypart->number()) < Daypart::evening || !clocks ||
        !find(&Factor::is_day))
      return;
    for (const ast::Item& item : clocks->items) {
      if (std::get<ast::Time>(item.value).of_day >= std::chrono::hours{12}) continue;
      reader_.complain(
          item.span, "at night is ambiguous: it may be on that day or the next",
          fmt::format("name the day on which it falls, and leave out {}", reader_.quoted(parts_.daypart->span)));
    }
  }

  void check_until() const {
    if (rule_.until && rule_.until->is_now()) refuse(rule_.until->span, "a rule that ends now never runs");
  }

  const Match& match_;
  const Reader& reader_;
  ast::Rule& rule_;
  RuleParts& parts_;
  Factors& factors_;
};

/// Builds a rule that repeats with a period, written or implied.
void build_every(const RuleDraft& draft);

}  // namespace sched::grammar
