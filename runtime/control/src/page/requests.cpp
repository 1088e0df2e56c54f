#include "requests.hpp"

#include "handlers.hpp"

namespace sched::control::page {

std::span<const Route> routes() {
  static constexpr Route allowed[] = {
      {"list", answer_list},
      {"status", answer_status},
      {"history", answer_history},
      {"logs", answer_logs},
      {"why", answer_why},
      {"trigger", answer_trigger},
      {"pause", answer_pause},
      {"resume", answer_resume},
      {"pulse", answer_pulse},
      {"month", answer_month},
      {"coming", answer_coming},
      {"past", answer_past},
      {"jobs", answer_jobs},
      {"job", answer_job},
      {"explain", answer_explain},
      {"one-off", answer_one_off},
      {"cancel-one-off", answer_cancel_one_off},
  };
  return allowed;
}

}  // namespace sched::control::page
