// What the readers of a timer and of a service share: values with their specifiers expanded, and telling what is lost.
#pragma once

#include <string_view>
#include <vector>

#include "convert/section.hpp"
#include "convert/unit.hpp"

namespace sched::plan {

/// Ends the conversion of a timer. The cause has been told.
struct JobLeftOut {};

struct UnitReader {
  /// `its_heading` is that of the unit's own settings: `Timer` or `Service`.
  UnitReader(SystemdUnit& its_unit, std::string_view its_heading, Section& its_section, const Account* its_manager);

  [[nodiscard]] std::vector<const UnitSetting*> list(auto... keys) { return unit.list(heading, {keys...}); }
  [[nodiscard]] const UnitSetting* last(auto... keys) { return unit.last(heading, {keys...}); }
  [[nodiscard]] bool flag(std::string_view key);

  /// In a warning and a comment. With no setting, it is about the unit as a whole.
  void lose(const UnitSetting* setting, std::string_view cause);
  /// In a comment alone, for what changes nothing that matters.
  void note(const UnitSetting& setting, std::string_view text);
  /// Throws JobLeftOut.
  [[noreturn]] void leave_out(const UnitSetting* setting, std::string_view cause);
  /// Names every setting that has not been taken.
  void lose_rest();

  /// Calls `read` with the setting's value, if there is a setting. A bad value is lost, as systemd passes it over.
  void try_value(const UnitSetting* setting, const auto& read, decltype(&UnitReader::lose) if_bad = &UnitReader::lose) {
    try {
      if (setting != nullptr) read(setting->value);
    } catch (const BadValue& fault) {
      (this->*if_bad)(setting, fault.what());
    }
  }
  /// The same, for a setting without which the job would do something else.
  void need_value(const UnitSetting* setting, const auto& read) { try_value(setting, read, &UnitReader::leave_out); }

  SystemdUnit& unit;
  std::string_view heading;
  Section& section;
  const Account* manager;  ///< The user whose own systemd has the unit; null for the system's.
  Specifiers specifiers;
};

}  // namespace sched::plan
