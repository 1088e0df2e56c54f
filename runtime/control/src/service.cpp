#include "sched/control/service.hpp"

#include "request.hpp"

namespace sched::control {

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
  dispatch(*view_, {.stop = stop}, request, sink);
}

const Identity& Service::identity() const { return view_->identity(); }

}  // namespace sched::control
