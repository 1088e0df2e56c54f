#include "convert/unit_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "sched/text/clip.hpp"

namespace sched::plan {
namespace {

std::string as_written(const UnitSetting& setting) {
  return printable(clipped(setting.key.empty() ? setting.value : setting.key + '=' + setting.value, 200));
}

bool is_no(std::string_view value) { return is_among(lower_case(value), {"0", "no", "n", "false", "f", "off"}); }
bool is_target(std::string_view unit) { return unit.ends_with(".target"); }

/// A stage of the boot. To want any other target is to start the services that it groups.
bool is_boot_target(std::string_view unit) {
  return is_among(unit, {"basic.target", "local-fs.target", "multi-user.target", "network.target",
                         "network-online.target", "nss-lookup.target", "nss-user-lookup.target", "remote-fs.target",
                         "sysinit.target", "time-set.target", "time-sync.target", "timers.target"});
}

bool names_only(std::string_view units, bool (*is_kind)(std::string_view)) {
  while (const auto unit = take_unit_word(units, Escapes::plain)) {
    if (!is_kind(*unit)) return false;
  }
  return true;
}

/// Why a job does the same without this setting. Empty if it does not.
std::string_view why_needless(const UnitSetting& setting) {
  const std::string& key = setting.key;
  if (key == "Unit" && setting.section == "Timer") return "systemd follows only the first";
  if (key == "AccuracySec") return "sched starts a run on time";
  if (key == "DefaultDependencies" || (is_among(key, {"After", "Before"}) && names_only(setting.value, is_target)) ||
      (key == "Wants" && names_only(setting.value, is_boot_target)))
    return "the order at boot is for the unit that starts sched";
  if (key == "SyslogIdentifier" ||
      (is_among(key, {"StandardOutput", "StandardError"}) && is_among(setting.value, {"journal", "syslog", "inherit"})))
    return "output goes to sched's own, and to its history";
  if (is_among(key, {"Restart", "RemainAfterExit", "WakeSystem", "OnClockChange", "OnTimezoneChange"}) &&
      is_no(setting.value))
    return "that is the default";
  return {};
}

std::string_view why_lost(const UnitSetting& setting) {
  const std::string& key = setting.key;
  const auto begins = [&key](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&key](std::string_view start) { return key.starts_with(start); });
  };
  if (key.empty()) return "this line is no setting";
  if (!is_among(setting.section, {"Unit", "Timer", "Service"})) return "it is in no section that systemd reads";
  if (begins({"Condition", "Assert"})) return "the job runs whether or not this holds";
  if (begins({"Protect", "Private", "Restrict", "SystemCall", "Capability", "NoNew", "ReadOnly", "ReadWrite",
              "Inaccessible", "MemoryDeny", "LockPersonality", "Root"}))
    return "the job runs in no sandbox";
  if (begins({"After", "Before", "Wants", "Requi", "BindsTo", "Conflicts"})) return "the job knows of no other unit";
  return "sched has no such setting";
}

std::filesystem::path real_path(const std::string& name) {
  std::error_code unknown;
  return std::filesystem::weakly_canonical(name, unknown);
}

}  // namespace

UnitReader::UnitReader(SystemdUnit& its_unit, std::string_view its_heading, Section& its_section,
                       const Account* its_manager)
    : unit{its_unit},
      heading{its_heading},
      section{its_section},
      manager{its_manager},
      specifiers{unit.name, real_path(unit.texts.all().front().source.name), manager} {}

void UnitReader::lose(const UnitSetting* setting, std::string_view cause) {
  std::string message =
      printable(fmt::format("{}: {}", setting != nullptr ? as_written(*setting) : unit.name.whole(), cause));
  section.note_loss(message);
  unit.texts.warn(setting != nullptr ? setting->place : Span{}, "not carried over: " + message);
}

void UnitReader::note(const UnitSetting& setting, std::string_view text) {
  section.comment(fmt::format("{}: {}", as_written(setting), text));
}

void UnitReader::leave_out(const UnitSetting* setting, std::string_view cause) {
  lose(setting, fmt::format("{}, so the job is left out", cause));
  throw JobLeftOut{};
}

void UnitReader::lose_rest() {
  for (const UnitSetting* setting : unit.rest()) {
    if (setting->section == "Install" || setting->section.starts_with("X-") || setting->key.starts_with("X-")) continue;
    if (is_among(setting->key, {"Description", "Documentation"})) continue;
    if (const std::string_view cause = why_needless(*setting); !cause.empty()) {
      note(*setting, cause);
    } else {
      lose(setting, why_lost(*setting));
    }
  }
}

bool UnitReader::flag(std::string_view key) {
  const UnitSetting* setting = last(key);
  const std::string value = setting != nullptr ? lower_case(setting->value) : "no";
  if (is_among(value, {"1", "yes", "y", "true", "t", "on"})) return true;
  if (!is_no(value)) lose(setting, "this is neither yes nor no");
  return false;
}

}  // namespace sched::plan
