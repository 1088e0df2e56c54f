// What the readers of a timer and of a service share: values with their specifiers expanded, and telling what is lost.
#pragma once

#include <string>
#include <string_view>

#include "convert/section.hpp"
#include "convert/unit.hpp"

namespace sched::plan {

/// Ends the conversion of a timer. The cause has been told.
struct JobLeftOut {};

struct UnitReader {
  UnitReader(Unit& its_unit, Section& its_section, const Account* manager);

  /// In a warning and a comment. With no setting, it is about the unit as a whole.
  void lose(const UnitSetting* setting, std::string_view cause);
  /// In a comment alone, for what changes nothing that matters.
  void note(const UnitSetting& setting, std::string_view text);
  /// Throws JobLeftOut.
  [[noreturn]] void leave_out(const UnitSetting* setting, std::string_view cause);
  /// Names every setting that has not been taken.
  void lose_rest();

  /// Calls `read` with the setting's value, if there is a setting. A bad value is lost, as systemd passes it over.
  void try_value(const UnitSetting* setting, const auto& read) {
    try {
      if (setting != nullptr) read(setting->value);
    } catch (const BadValue& fault) {
      lose(setting, fault.what());
    }
  }
  /// The same, for a setting without which the job would do something else.
  void need_value(const UnitSetting* setting, const auto& read) {
    try {
      if (setting != nullptr) read(setting->value);
    } catch (const BadValue& fault) {
      leave_out(setting, fault.what());
    }
  }
  [[nodiscard]] bool flag(std::string_view heading, std::string_view key);

  Unit& unit;
  Section& section;
  Specifiers specifiers;
};

}  // namespace sched::plan
