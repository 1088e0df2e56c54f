#include <fmt/format.h>

#include <iterator>

#include "handlers.hpp"

namespace sched::control::page {
namespace {

class Exposition {
 public:
  void family(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    fmt::format_to(std::back_inserter(text), "# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  }
  /// `suffix` follows the family's name: `_sum`, labels, or both.
  void sample(std::string_view suffix, auto value) {
    fmt::format_to(std::back_inserter(text), "{}{} {}\n", name_, suffix, value);
  }
  void gauge(std::string_view name, std::string_view help, std::size_t value) {
    family(name, "gauge", help);
    sample("", value);
  }

  std::string text;

 private:
  std::string_view name_;
};

std::string label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{{{}=\"", name);
  for (const char c : printable(value)) {  // Which leaves valid UTF-8 and no line break.
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return text + "\"}";
}

void expose_histogram(const runtime::Histogram& histogram, Exposition& out) {
  const auto& bounds = histogram.bounds;
  std::uint64_t runs = 0;
  for (std::size_t i = 0; i < histogram.counts.size(); ++i) {
    runs += histogram.counts[i];
    out.sample("_bucket" + label("le", i < bounds.size() ? fmt::to_string(bounds[i]) : "+Inf"), runs);
  }
  out.sample("_sum", histogram.seconds);
  out.sample("_count", runs);
}

void expose_runs(const runtime::Health& health, Exposition& out) {
  out.family("sched_runs_total", "counter", "Occurrences since this scheduler started, by outcome.");
  for (std::size_t i = 0; i < health.outcomes.size(); ++i) {
    const auto outcome = static_cast<runtime::Outcome>(i);
    if (outcome != runtime::Outcome::running) out.sample(label("outcome", to_string(outcome)), health.outcomes[i]);
  }
  out.family("sched_lateness_seconds", "histogram", "From a run's due time to its start.");
  expose_histogram(health.lateness, out);
  out.family("sched_run_duration_seconds", "histogram", "From a run's start to its end.");
  expose_histogram(health.durations, out);
}

void expose_jobs(SchedulerView& view, Exposition& out) {
  using Seconds = std::chrono::duration<double>;
  const Summaries summaries{view.reader().summaries()};
  // History outlives a job, but an alert on its last success should not.
  std::vector<std::pair<std::string, Seconds>> durations;
  out.family("sched_job_last_success_timestamp_seconds", "gauge",
             "When a job last succeeded, in Unix time; 0 if never.");
  for (const runtime::JobStatus& job : view.jobs()) {
    const runtime::JobSummary& summary = summaries[job.name];
    // Not `job`: Prometheus puts its own label of that name on every sample.
    std::string name = label("name", job.name);
    out.sample(name, Seconds{summary.last_success.value_or(Timestamp{}).time_since_epoch()}.count());
    if (summary.last_duration) durations.emplace_back(std::move(name), *summary.last_duration);
  }
  out.family("sched_job_last_duration_seconds", "gauge", "How long a job's last run took.");
  for (const auto& [name, duration] : durations) out.sample(name, duration.count());
}

}  // namespace

std::string metrics(SchedulerView& view) {
  const runtime::Health health = view.health();
  Exposition out;
  expose_runs(health, out);
  out.gauge("sched_jobs", "Jobs that this scheduler owns.", health.jobs);
  out.gauge("sched_running", "Runs that are going.", health.running);
  bool store_up = !health.store_failure;
  try {
    expose_jobs(view, out);
  } catch (const runtime::StoreError&) {
    store_up = false;
  }
  out.gauge("sched_store_up", "1 while the store works, else 0.", store_up ? 1 : 0);
  return std::move(out.text);
}

}  // namespace sched::control::page
