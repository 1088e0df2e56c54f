#include "convert/timer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "convert/service.hpp"
#include "sched/ast/print.hpp"

namespace sched::plan {
namespace {

/// Empty if there is none.
std::string first_error(const Plan& plan) {
  const auto error = std::ranges::find(plan.reports, Severity::error, &Report::severity);
  return error == plan.reports.end() ? "" : error->message;
}

class TimerConverter {
 public:
  TimerConverter(SystemdUnit& timer, Section& section, const Account* manager, const Settings& settings)
      : timer_{timer, "Timer", section, manager}, settings_{settings} {}

  /// Throws JobLeftOut.
  UnitName service_name() {
    const UnitName& own = timer_.unit.name;
    if (own.is_template()) {
      timer_.leave_out(
          nullptr,
          fmt::format("it is a template, and no instance such as {}@NAME.timer is named or enabled", own.prefix));
    }
    UnitName name{own.stem() + ".service"};
    timer_.need_value(timer_.unit.first("Timer", "Unit"), [&](std::string_view value) {
      name = UnitName{timer_.specifiers.expand(value)};
      if (name.is_template()) name.instance = own.instance.value_or(own.prefix);
      if (name.type != ".service" || name.whole().find('/') != std::string::npos) throw BadValue{"this is no service"};
    });
    return name;
  }

  /// Throws JobLeftOut.
  void convert(const UnitName& name, std::optional<SystemdUnit>& unit) {
    if (!unit)
      timer_.leave_out(nullptr, fmt::format("{} is masked, or neither beside it nor among the inputs", name.whole()));
    UnitReader service{*unit, "Service", timer_.section, timer_.manager};
    const UnitSetting* description = unit->last("Unit", {"Description"});
    if (description != nullptr) timer_.section.comment(description->value);

    const std::string schedule = read_schedule();
    auto [statements, action] = convert_service(service);
    read_options(action.options);
    timer_.lose_rest();
    service.lose_rest();

    std::string text;
    for (const ast::Statement& statement : statements) text += ast::print(statement) + '\n';
    text += schedule + "do " + ast::print(action);
    if (const std::string error = first_error(load({{Input::Kind::text, "", text}}, settings_)); !error.empty())
      service.leave_out(nullptr, fmt::format("a plan cannot say it ({})", error));
    for (const ast::Statement& statement : statements) timer_.section.add(statement);
    timer_.section.add_job(schedule, action);
  }

 private:
  /// Empty for one that never elapses.
  std::string rule_of(const UnitSetting& setting) {
    const std::string value = timer_.specifiers.expand(setting.value);
    if (setting.key == "OnCalendar") return "oncalendar " + ast::quote(value);
    const auto span = read_time_span(value);
    if (!span) return {};
    if (setting.key == "OnUnitActiveSec") return to_string(*span) + " after each start";
    if (setting.key == "OnUnitInactiveSec") return to_string(*span) + " after each run";
    return *span == Duration{} ? "at startup" : to_string(*span) + " after startup";
  }

  std::string read_schedule() {
    std::vector<std::string> rules;
    std::set<std::string> known;
    for (const UnitSetting* setting : timer_.list("OnCalendar", "OnActiveSec", "OnBootSec", "OnStartupSec",
                                                  "OnUnitActiveSec", "OnUnitInactiveSec")) {
      timer_.try_value(setting, [&](std::string_view /*value*/) {
        std::string rule = rule_of(*setting);
        if (rule.empty() || known.contains(rule)) return;
        if (const std::string error = first_error(load_phrases({"", rule}, settings_)); !error.empty())
          throw BadValue{error};
        on_calendar_ = on_calendar_ || setting->key == "OnCalendar";
        known.insert(rule);
        rules.push_back(std::move(rule));
      });
    }
    if (rules.empty()) timer_.leave_out(nullptr, "nothing in it says when to run");
    return fmt::format("{} ", fmt::join(rules, " also "));
  }

  void read_options(ast::Options& options) {
    if (timer_.flag("Persistent") && on_calendar_) options.missed = ast::Missed::once;
    // A time that passes while the service is running starts it again as soon as it has ended.
    if (!timer_.flag("DeferReactivation") && on_calendar_) options.overlap = ast::Overlap::queue;
    timer_.try_value(timer_.last("RandomizedDelaySec"), [&](std::string_view value) {
      const auto span = read_time_span(value);
      if (!span) throw BadValue{"a delay must have an end"};
      options.jitter = *span;
    });
    if (timer_.flag("FixedRandomDelay") && options.jitter != Duration{}) {
      timer_.lose(timer_.last("FixedRandomDelay"), "jitter differs from run to run");
    }
  }

  UnitReader timer_;
  const Settings& settings_;
  bool on_calendar_ = false;
};

}  // namespace

Section convert_timer(SystemdUnit timer, const FindUnit& find, const Account* manager, const Settings& settings) {
  Section section{.job_name = timer.name.stem()};
  std::optional<SystemdUnit> service;
  try {
    TimerConverter converter{timer, section, manager, settings};
    if (!timer.readable) throw JobLeftOut{};
    const UnitName name = converter.service_name();
    service = find(name);
    if (!service || service->readable) converter.convert(name, service);
  } catch (const JobLeftOut&) {
    section.job_name.clear();
  }
  section.reports = timer.texts.finish();
  if (service) std::ranges::move(service->texts.finish(), std::back_inserter(section.reports));
  return section;
}

}  // namespace sched::plan
