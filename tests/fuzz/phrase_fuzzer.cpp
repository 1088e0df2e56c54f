// An input is a phrase, or what an option takes: a moment, a duration or a database's URL.
#include "checks.hpp"
#include "sched/ast/print.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/os/url.hpp"

void sched::fuzz::try_input(std::string_view input) {
  const plan::Settings settings = settings_for(input);
  Diagnostics faults;
  const auto job = grammar::parse_phrase(input, faults);
  require(job || !faults.empty(), "a refusal has a cause");
  if (job) check_round_trip(*job);
  check_plan(plan::load_phrases({"phrase", std::string{input}}, settings), settings);

  if (const auto moment = grammar::parse_moment(input, faults)) {
    const std::string printed = ast::print(*moment);
    require(grammar::parse_moment(printed, faults) == moment, "a moment parses back equal", printed);
    if (const auto at = resolve(*moment, settings.zone, settings.now)) {
      require(!settings.zone.iso(*at).empty(), "an instant prints");
    }
  }
  if (const auto duration = grammar::parse_duration(input, faults)) {
    const std::string printed = to_string(*duration);
    require(grammar::parse_duration(printed, faults) == duration, "a duration parses back equal", printed);
  }
  if (is_url(input)) {
    require(DatabaseUrl{input}.text() == input, "a URL is the sum of its parts");
    require(without_password(input).size() <= input.size(), "a URL can be shown");
  }
}
