#include "convert/unit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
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

}  // namespace

bool UnitSetting::is_dependency() const {
  constexpr auto keys =
      std::to_array<std::string_view>({"After", "Before", "BindsTo", "Conflicts", "OnFailure", "OnSuccess", "PartOf",
                                       "Requires", "RequiresMountsFor", "Requisite", "Upholds", "Wants"});
  return std::ranges::count(keys, key) > 0;
}

Unit::Unit(UnitName its_name, std::vector<Source> sources) : name{std::move(its_name)}, sources_{std::move(sources)} {
  std::size_t bytes = 0;
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    Diagnostics& faults = faults_.emplace_back(check_settings_text(sources_[source].text));
    bytes += sources_[source].text.size();
    if (readable_ && faults.empty() && bytes > limits::unit_bytes) {
      faults.push_back(
          {{}, fmt::format("with this drop-in, the unit is over the limit of {} MiB", limits::unit_bytes >> 20U)});
    }
    readable_ = readable_ && faults.empty();
    if (readable_) read(source);
  }
}

void Unit::read(std::size_t source) {
  const std::string_view text = sources_[source].text;
  std::string section;
  std::string joined;
  Span span;
  const auto end_line = [&] {
    const std::string_view line = trimmed(joined);
    const std::size_t equals = line.find('=');
    if (line.starts_with('[') && line.ends_with(']')) {
      section = clipped(line.substr(1, line.size() - 2), 64);
    } else if (equals != std::string_view::npos && equals > 0) {
      settings_.push_back({section, std::string{trimmed(line.substr(0, equals))},
                           std::string{trimmed(line.substr(equals + 1))}, source, span});
    } else if (!line.empty()) {
      settings_.push_back({section, "", std::string{line}, source, span});
    }
    joined.clear();
  };
  for (std::string_view rest = without_bom(text); !rest.empty();) {
    const std::string_view line = take_line(rest);
    // Also between the lines of one setting.
    if (trimmed(line).starts_with('#') || trimmed(line).starts_with(';')) continue;
    if (joined.empty()) span = span_within(text, trimmed(line));
    joined += line;
    if (ends_in_open_backslash(line)) {
      joined.back() = ' ';
    } else {
      end_line();
    }
  }
  end_line();
}

std::vector<const UnitSetting*> Unit::list(std::string_view section, std::initializer_list<std::string_view> keys) {
  std::vector<const UnitSetting*> found;
  for (UnitSetting& setting : settings_) {
    if (setting.section != section || std::ranges::find(keys, setting.key) == keys.end()) continue;
    setting.taken = true;
    found.push_back(&setting);
    if (setting.value.empty()) found.clear();
  }
  return found;
}

const UnitSetting* Unit::last(std::string_view section, std::initializer_list<std::string_view> keys) {
  const auto all = list(section, keys);
  return all.empty() ? nullptr : all.back();
}

const UnitSetting* Unit::first(std::string_view section, std::string_view key) {
  for (UnitSetting& setting : settings_) {
    if (setting.section != section || setting.key != key || setting.value.empty()) continue;
    setting.taken = true;
    return &setting;
  }
  return nullptr;
}

std::vector<const UnitSetting*> Unit::rest() const {
  std::vector<const UnitSetting*> left;
  std::set<std::string_view> reset;
  for (auto setting = settings_.rbegin(); setting != settings_.rend(); ++setting) {
    if (setting->taken || reset.contains(setting->key)) continue;
    if (setting->value.empty() && !setting->is_dependency()) reset.insert(setting->key);
    // An empty set of capabilities is a limit, not a reset.
    if (!setting->value.empty() || setting->key == "CapabilityBoundingSet") left.push_back(&*setting);
  }
  std::ranges::reverse(left);
  return left;
}

void Unit::warn(const UnitSetting* setting, std::string message) {
  faults_[setting != nullptr ? setting->source : 0].push_back(
      {setting != nullptr ? setting->span : Span{}, std::move(message), "", Severity::warning});
}

void Unit::take_reports(Reports& reports) {
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    locate(sources_[source], std::exchange(faults_[source], {}), reports);
  }
}

}  // namespace sched::plan
