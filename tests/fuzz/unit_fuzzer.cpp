// An input is a timer and its service in one text, and also an anacrontab.
#include <optional>
#include <string>

#include "checks.hpp"
#include "convert/anacrontab.hpp"
#include "convert/timer.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::fuzz {
namespace {

void check_section(const plan::Section& section, const plan::Settings& settings) {
  for (const Report& report : section.reports) require(!render(report).empty(), "a report can be shown");
  if (has_errors(section.reports)) return;
  std::string text;
  std::size_t jobs = 0;
  for (const auto& [words, name] : section.lines) {
    require(words.find_first_of("\r\n") == std::string::npos, "no text of a unit begins a line of its own", words);
    text += words + '\n';
    jobs += name.empty() ? 0 : 1;
  }
  require(section.complete || !section.reports.empty(), "what is lost is warned of", text);
  Diagnostics faults;
  grammar::parse_plan(text, check_round_trip, faults);
  const plan::Plan converted = plan::load({{plan::Input::Kind::text, "plan", text}}, settings);
  require(!has_errors(converted.reports) && converted.jobs.size() == jobs, "what is converted loads", text);
}

}  // namespace

void try_input(std::string_view input) {
  const plan::Settings settings = settings_for(input);
  const Source source{"unit", std::string{input}};
  check_section(plan::convert_anacrontab(source), settings);
  // It would have the machine's files looked at.
  if (input.find("EnvironmentFile") != std::string_view::npos) return;
  const auto find = [&](const plan::UnitName& name) { return std::optional{plan::SystemdUnit{name, {{source}}}}; };
  check_section(plan::convert_timer({plan::UnitName{"a-b@c\\x2dd.timer"}, {{source}}}, find, nullptr, settings),
                settings);
}

}  // namespace sched::fuzz
