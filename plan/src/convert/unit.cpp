#include "convert/unit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "convert/section.hpp"
#include "sched/ast/limits.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/lines.hpp"

namespace sched::plan {
namespace {

bool ends_in_open_backslash(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

/// On another unit. No empty value resets one.
bool is_dependency(std::string_view key) {
  return is_among(key, {"After", "Before", "BindsTo", "Conflicts", "OnFailure", "OnSuccess", "PartOf", "Requires",
                        "RequiresMountsFor", "Requisite", "Upholds", "Wants"});
}

}  // namespace

SystemdUnit::SystemdUnit(UnitName its_name, std::vector<Text> files)
    : name{std::move(its_name)}, texts{std::move(files)} {
  std::size_t bytes = 0;
  for (const Text& file : texts.all()) {
    Diagnostics faults = check_settings_text(file.source.text);
    bytes += file.source.text.size();
    if (readable && faults.empty() && bytes > limits::unit_bytes) {
      faults.push_back(
          {{}, fmt::format("with this drop-in, the unit is over the limit of {} MiB", limits::unit_bytes >> 20U)});
    }
    if (readable && faults.empty()) read(file, faults);
    readable = readable && faults.empty();
    texts.report(std::move(faults), file.base);
  }
}

void SystemdUnit::read(const Text& file, Diagnostics& faults) {
  const std::string_view text = file.source.text;
  std::string section;
  std::string joined;
  Span span;
  const auto end_line = [&] {
    const std::string_view line = trimmed(joined);
    const std::size_t equals = line.find('=');
    if (line.starts_with('[') && line.ends_with(']')) {
      section = clipped(line.substr(1, line.size() - 2), 64);
    } else if (equals != std::string_view::npos && equals > 0) {
      settings_.push_back(
          {section, std::string{trimmed(line.substr(0, equals))}, std::string{trimmed(line.substr(equals + 1))}, span});
    } else if (!line.empty()) {
      settings_.push_back({section, "", std::string{line}, span});
    }
    joined.clear();
  };
  for (std::string_view rest = without_bom(text); !rest.empty();) {
    const std::string_view line = take_line(rest);
    // Also between the lines of one setting.
    if (trimmed(line).starts_with('#') || trimmed(line).starts_with(';')) continue;
    if (!check_encoding(text, line, faults)) return;
    if (joined.empty()) span = place(span_within(text, trimmed(line)), file.base);
    joined += line;
    if (ends_in_open_backslash(line)) {
      joined.back() = ' ';
    } else {
      end_line();
    }
  }
  end_line();
}

std::vector<const UnitSetting*> SystemdUnit::list(std::string_view section,
                                                  std::initializer_list<std::string_view> keys) {
  std::vector<const UnitSetting*> found;
  for (UnitSetting& setting : settings_) {
    if (setting.section != section || !is_among(setting.key, keys)) continue;
    setting.taken = true;
    found.push_back(&setting);
    if (setting.value.empty()) found.clear();
  }
  return found;
}

const UnitSetting* SystemdUnit::last(std::string_view section, std::initializer_list<std::string_view> keys) {
  const auto all = list(section, keys);
  return all.empty() ? nullptr : all.back();
}

const UnitSetting* SystemdUnit::first(std::string_view section, std::string_view key) {
  for (UnitSetting& setting : settings_) {
    if (setting.section != section || setting.key != key || setting.value.empty()) continue;
    setting.taken = true;
    return &setting;
  }
  return nullptr;
}

std::vector<const UnitSetting*> SystemdUnit::rest() const {
  std::vector<const UnitSetting*> left;
  std::set<std::string_view> reset;
  for (auto setting = settings_.rbegin(); setting != settings_.rend(); ++setting) {
    if (setting->taken || reset.contains(setting->key)) continue;
    if (setting->value.empty() && !is_dependency(setting->key)) reset.insert(setting->key);
    // An empty set of capabilities is a limit, not a reset.
    if (!setting->value.empty() || setting->key == "CapabilityBoundingSet") left.push_back(&*setting);
  }
  std::ranges::reverse(left);
  return left;
}

}  // namespace sched::plan
