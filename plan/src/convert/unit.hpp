// A systemd unit with its drop-ins, as a list of settings.
#pragma once

#include <cstddef>
#include <deque>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "convert/unit_syntax.hpp"
#include "sched/ast/source.hpp"

namespace sched::plan {

struct UnitSetting {
  std::string section;
  std::string key;  ///< Empty for a line that is no setting; then `value` is that line.
  std::string value;
  std::size_t source = 0;
  Span span;           ///< Of its first line.
  bool taken = false;  ///< It has been dealt with.

  /// On another unit. No empty value resets one.
  [[nodiscard]] bool is_dependency() const;
};

class Unit {
 public:
  /// The unit's own text comes first, then the drop-ins in their order.
  Unit(UnitName its_name, std::vector<Source> sources);

  /// The settings with one of these keys that no empty one has reset, in order. All are then taken.
  [[nodiscard]] std::vector<const UnitSetting*> list(std::string_view section,
                                                     std::initializer_list<std::string_view> keys);
  /// The last of those, or null.
  [[nodiscard]] const UnitSetting* last(std::string_view section, std::initializer_list<std::string_view> keys);
  /// The first that is not empty, or null. It alone is then taken.
  [[nodiscard]] const UnitSetting* first(std::string_view section, std::string_view key);
  /// Those that are neither taken nor reset.
  [[nodiscard]] std::vector<const UnitSetting*> rest() const;

  /// With no setting, it is about the unit as a whole.
  void warn(const UnitSetting* setting, std::string message);
  /// Whether all of its texts could be read. If not, its reports say why.
  [[nodiscard]] bool readable() const { return readable_; }
  void take_reports(Reports& reports);
  [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }

  UnitName name;

 private:
  void read(std::size_t source);

  std::vector<Source> sources_;
  std::vector<Diagnostics> faults_;  ///< Of each source.
  std::deque<UnitSetting> settings_;
  bool readable_ = true;
};

}  // namespace sched::plan
