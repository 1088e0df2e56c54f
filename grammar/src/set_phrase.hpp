// A set written without brackets: members side by side narrow each other, and joined members add up.
#pragma once

#include <span>
#include <vector>

#include "reader.hpp"

namespace sched::grammar {

/// The words between a member and the one before it.
struct Link {
  enum class Joint : std::uint8_t { none, comma, and_ };
  Joint joint = Joint::none;
  bool adjacent = false;  ///< No other clause came between.
  bool preposition = false;
  bool only = false;
  bool at = false;
  bool every = false;

  [[nodiscard]] bool has_word() const { return preposition || at || every; }
};

/// Members of one kind, any of which will do: `monday and friday`.
struct Factor {
  enum class Kind : std::uint8_t { clock, window, month, month_day, weekday, date, name, block };
  Kind kind = Kind::block;
  Link link;
  bool begins_term = false;  ///< A term is the factors that narrow each other.
  std::uint16_t traits = 0;  ///< Those of any member.
  std::uint16_t last_traits = 0;
  Span span;
  std::vector<ast::Item> items;

  [[nodiscard]] bool is_time() const { return kind <= Kind::window; }
  [[nodiscard]] bool is_day() const { return kind >= Kind::month_day; }
  [[nodiscard]] bool has(Piece::Trait trait) const { return (traits & trait) != 0; }
};

using Factors = SmallVector<Factor, 4>;

[[nodiscard]] Factor::Kind kind_of(Piece& member);

class SetPhrase {
 public:
  explicit SetPhrase(const Reader& reader) : reader_(reader) {}

  void add(Piece& member, Link link);
  [[nodiscard]] bool adds_up() const { return term_begin_ != 0; }
  /// Makes all factors narrow each other, whatever joined them.
  void narrow() { term_begin_ = 0; }

  /// Adds the allowed sets and the `at` times.
  void allow(ast::Rule& rule);
  /// Adds one forbidden set, and begins anew.
  void forbid(ast::Rule& rule);

  Factors factors;

 private:
  [[nodiscard]] bool comma_narrows(const Factor& next) const;
  void bind_last_weekday(const Factor& next);
  [[nodiscard]] std::vector<Factor> take_shared();
  void add_product(std::span<Factor> term, std::vector<ast::Item>& items) const;
  void check_days() const;
  void check_commas() const;
  void add_sum(ast::Rule& rule);

  const Reader& reader_;
  std::size_t term_begin_ = 0;
  std::uint16_t traits_before_last_ = 0;
};

}  // namespace sched::grammar
