#include "loop/hooks.hpp"

#include <fmt/format.h>

#include "loop/records.hpp"

namespace sched::runtime {

void Hooks::call(Call call) {
  ++space_.jobs[call.slot].busy().references;
  call.told.outcome = call.record.result.outcome;
  call.told.output = call.record.result.own_output();
  waiting_.push_back(std::move(call));
}

void Hooks::start_waiting(std::size_t free_places) {
  for (; free_places > 0 && !waiting_.empty(); --free_places, waiting_.pop_front()) {
    const auto& [ticket, call] = *going_.emplace(space_.next_ticket(), std::move(waiting_.front())).first;
    RunRequest request = request_of(*call.binding, call.added, call.record, call.rule);
    request.hook = call.told;
    request.results = call.record.result.results;
    ++space_.jobs[call.slot].busy().places;
    ++space_.health.running;
    space_.effects.starts.emplace_back(ticket, std::move(request));
  }
}

void Hooks::ended(Ticket ticket, RunResult result) {
  Call call = std::move(going_.extract(ticket).mapped());
  RunRecord& record = call.record;
  if (!call.stops.empty()) mark_stopped(result);
  for (Respond& respond : call.stops) {
    space_.acknowledge(std::move(respond),
                       {.job = record.job, .ended = {{record.number, record.result.outcome, true}}});
  }
  const std::string_view option = call.told.is_on_success() ? "on-success" : "on-failure";
  if (result.outcome != Outcome::ok) {
    space_.say(Event::Kind::warning,
               fmt::format("{} of {} {}: {}", option, record.id(), to_string(result.outcome), result.detail));
  }
  for (StepRecord& step : result.steps) {
    step.step = fmt::format("{} {}", option, step.step);
    record.result.steps.push_back(step);
  }
  add_hook_output(record.result, result.output);
  if (call.on_end) call.on_end(record, result);
  if (call.writes_record) space_.journal.batch().records.push_back(std::move(record));

  Activity& activity = space_.jobs[call.slot].busy();
  --activity.places;
  --activity.references;
  --space_.health.running;
  ++space_.health.revision;
  space_.touched.push_back(call.slot);
}

std::size_t Hooks::stop(Slot slot, std::uint64_t number, const Respond& respond) {
  std::size_t stopped = 0;
  for (auto& [ticket, call] : going_) {
    if (call.slot != slot || (number != 0 && call.record.number != number)) continue;
    call.stops.push_back(respond);
    space_.effects.signals.emplace_back(ticket, stop_on_request);
    ++stopped;
  }
  return stopped;
}

}  // namespace sched::runtime
