// An input is a crontab, read with and without a user column, and also the top of a script.
#include <algorithm>

#include "checks.hpp"
#include "sched/grammar/crontab.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::fuzz {
namespace {

void check_crontab(std::string_view input, const plan::CrontabOptions& options) {
  const plan::Settings plain = settings_for(input);
  plan::Settings settings = plain;
  settings.crontab = options;
  const plan::Input crontab{plan::Input::Kind::text, "crontab", std::string{input}};
  const plan::Plan direct = plan::load({crontab}, settings);
  check_plan(direct, plain);
  if (has_errors(direct.reports)) return;

  const std::string text = plan::convert({crontab}, settings).text;
  Diagnostics faults;
  grammar::parse_plan(text, check_round_trip, faults);
  const plan::Plan converted = plan::load({{plan::Input::Kind::text, "plan", text}}, plain);
  require(!has_errors(converted.reports), "a converted crontab loads", text);
  const auto same = [](const Job& a, const Job& b) {
    // A crontab's job is named without its jitter.
    return (a.name == b.name || a.spec->jitter() != Duration{} || !b.unnamed) && a.spec->user() == b.spec->user() &&
           a.spec->schedule->text() == b.spec->schedule->text() && *a.spec->task->action() == *b.spec->task->action();
  };
  require(std::ranges::equal(direct.jobs, converted.jobs, same), "a converted crontab has the same jobs", text);
}

}  // namespace

void try_input(std::string_view input) {
  check_crontab(input, {});
  check_crontab(input, {.system = true, .all_users = true});
  for (const Span line : grammar::find_schedule_lines(input)) {
    require(line.begin <= line.end && line.end <= input.size(), "a schedule line lies within its script");
  }
}

}  // namespace sched::fuzz
