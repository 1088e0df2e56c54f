// An input is a crontab, read with and without a user column, and also the top of a script.
#include "checks.hpp"
#include "sched/ast/print.hpp"
#include "sched/grammar/crontab.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::fuzz {
namespace {

std::string action_of(const Job& job) { return ast::print(*job.spec->task->action()); }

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
  require(direct.jobs.size() == converted.jobs.size(), "a converted crontab has as many jobs", text);
  for (std::size_t index = 0; index < direct.jobs.size(); ++index) {
    const Job& a = direct.jobs[index];
    const Job& b = converted.jobs[index];
    // A crontab's job is named without its jitter.
    require(a.name == b.name || a.spec->jitter() != Duration{} || !b.unnamed, "a converted job has its name", text);
    require(a.spec->user() == b.spec->user(), "a converted job has its user", text);
    require(a.spec->schedule->fingerprint() == b.spec->schedule->fingerprint(), "a converted job has its schedule",
            text);
    require(action_of(a) == action_of(b), "a converted job has its action", text);
  }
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
