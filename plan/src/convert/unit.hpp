// A systemd unit with its drop-ins, as a list of settings.
#pragma once

#include <deque>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "convert/unit_syntax.hpp"
#include "texts.hpp"

namespace sched::plan {

struct UnitSetting {
  std::string section;
  std::string key;  ///< Empty for a line that is no setting; then `value` is that line.
  std::string value;
  Span place;          ///< Of its first line.
  bool taken = false;  ///< It has been dealt with.
};

class SystemdUnit {
 public:
  /// The unit's own text comes first, then the drop-ins in their order.
  SystemdUnit(UnitName its_name, std::vector<Text> files);

  /// The settings with one of these keys that no empty one has reset, in order. All are then taken.
  [[nodiscard]] std::vector<const UnitSetting*> list(std::string_view section,
                                                     std::initializer_list<std::string_view> keys);
  /// The last of those, or null.
  [[nodiscard]] const UnitSetting* last(std::string_view section, std::initializer_list<std::string_view> keys);
  /// The first that is not empty, or null. It alone is then taken.
  [[nodiscard]] const UnitSetting* first(std::string_view section, std::string_view key);
  /// Those that are neither taken nor reset.
  [[nodiscard]] std::vector<const UnitSetting*> rest() const;

  UnitName name;
  Texts texts;
  bool readable = true;  ///< If not, `texts` has the cause.

 private:
  void read(const Text& file, Diagnostics& faults);

  std::deque<UnitSetting> settings_;
};

}  // namespace sched::plan
