#include "sched/control/service.hpp"

#include <array>

#include "handlers.hpp"

namespace sched::control {
namespace {

constexpr auto owner_routes = std::to_array<Route>({
    {"list", answer_list},
    {"standings", answer_standings},
    {"status", answer_status},
    {"history", answer_history},
    {"days", answer_days},
    {"logs", answer_logs},
    {"follow", answer_follow},
    {"why", answer_why},
    {"stats", answer_stats},
    {"add", answer_add},
    {"remove", answer_remove},
    {"pause", answer_pause},
    {"resume", answer_resume},
    {"trigger", answer_trigger},
    {"rerun", answer_rerun},
    {"stop", answer_stop},
});

}  // namespace

Service::Service(runtime::StoreReader& reader, Settings settings)
    : view_{std::make_unique<SchedulerView>(reader, std::move(settings))} {}

Service::~Service() = default;

std::string Service::answer(std::string_view request) {
  std::string reply;
  answer(request, [&reply](std::string_view lines) {
    reply += lines;
    return true;
  });
  return reply;
}

void Service::answer(std::string_view request, const Sink& sink, const std::stop_token& stop) {
  dispatch(*view_, owner_routes, request, sink, stop);
}

const Identity& Service::identity() const { return view_->identity(); }

}  // namespace sched::control
