// An input is an `.ics` file if it starts as one, and else a table of dates, as in a `.csv`, `.tsv` or `.txt` file.
#include "calendar/date_table.hpp"
#include "calendar/ics.hpp"
#include "checks.hpp"
#include "sched/ast/print.hpp"

namespace sched::fuzz {
namespace {

/// Evaluating a set costs far more than reading it, so few and small ones get it.
constexpr std::uint64_t evaluated_one_in = 16;
constexpr std::size_t most_items_evaluated = 100;

}  // namespace

void try_input(std::string_view input) try {
  // Neither reader is given such a file.
  if (input.find('\0') != std::string_view::npos) return;
  const plan::Settings settings = settings_for(input);
  const std::vector<std::string> filter(input.size() % 8 == 0 ? 1 : 0, "closed");
  const plan::Events events = input.starts_with("BEGIN")
                                  ? plan::read_ics(input, filter, settings.zones.get(), settings.now)
                                  : plan::read_date_table(input, false, filter);
  require(events.empty() || std::chrono::year_month_day{events.last_day()}.ok(), "a calendar has a last day");
  const ast::Set set = events.as_set(settings.zone, {});
  if (set.items.size() > most_items_evaluated || stable_hash(input) % evaluated_one_in != 0) return;
  const std::string text = "shut: " + ast::print(set) + "\nevery 7 hours on shut do print\n";
  const plan::Plan loaded = plan::load({{plan::Input::Kind::text, "plan", text}}, settings);
  require(loaded.jobs.size() == 1, "a calendar is a set that can be written", text);
  check_plan(loaded, settings);
} catch (const plan::CalendarFault& fault) {
  require(!fault.cause.empty() && fault.line <= input.size(), "a refusal has a cause and a place", fault.cause);
}

}  // namespace sched::fuzz
