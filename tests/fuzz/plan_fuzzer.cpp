// An input is the text of a plan.
#include "checks.hpp"
#include "sched/grammar/parse.hpp"

void sched::fuzz::try_input(std::string_view input) {
  Diagnostics faults;
  grammar::parse_plan(input, check_round_trip, faults);
  const plan::Settings settings = settings_for(input);
  check_plan(plan::load({{plan::Input::Kind::text, "plan", std::string{input}}}, settings), settings);
}
