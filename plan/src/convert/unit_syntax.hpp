// The values in a systemd unit, as systemd.syntax(7), systemd.time(7) and systemd.unit(5) define them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "sched/ast/time.hpp"
#include "sched/os/account.hpp"

namespace sched::plan {

/// Why a value cannot be read, or carried over.
struct BadValue : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[nodiscard]] inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

enum class Escapes : bool {
  c,      ///< As in a unit's own text.
  plain,  ///< As in a variable that is split: a backslash keeps the next character, and a quote may stay open.
};

/// Takes the first word off `text`, and undoes its quotes and escapes. Nothing if only blanks are left.
[[nodiscard]] std::optional<std::string> take_unit_word(std::string_view& text, Escapes escapes = Escapes::c);

/// Rounded up to a millisecond. Nothing for `infinity`.
[[nodiscard]] std::optional<Duration> read_time_span(std::string_view text);

/// `prefix@instance.type`
struct UnitName {
  explicit UnitName(std::string_view name);

  [[nodiscard]] bool is_template() const { return instance && instance->empty(); }
  [[nodiscard]] std::string stem() const { return instance ? prefix + '@' + *instance : prefix; }
  [[nodiscard]] std::string whole() const { return stem() + type; }
  [[nodiscard]] std::string of_template() const { return prefix + '@' + type; }
  [[nodiscard]] bool is_instance_of(const UnitName& other) const {
    return instance && !is_template() && of_template() == other.whole();
  }

  std::string prefix;
  std::optional<std::string> instance;
  std::string type;  ///< With its dot.
};

/// What `%i` and its kin stand for in one unit.
class Specifiers {
 public:
  /// `manager` is the user whose own systemd has the unit; null for the system's.
  Specifiers(const UnitName& name, const std::filesystem::path& file, const Account* manager);

  [[nodiscard]] std::string expand(std::string_view text);

 private:
  std::map<char, std::string> values_;
  std::size_t added_ = 0;
};

}  // namespace sched::plan
