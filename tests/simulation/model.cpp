#include "simulation/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace sched::testing {
namespace {

Instant period_start(Instant at, Duration period) { return at - (at - Cluster::midnight) % period; }

}  // namespace

std::string complaint(const std::string& job, Instant at, std::string_view what) {
  return fmt::format("{} at {} ms: {}", job, (at - Cluster::midnight).count(), what);
}

void Model::loaded(Instant at, const std::map<std::string, ModelJob>& plan) {
  for (auto& [name, life] : lives_) {
    if (!plan.contains(name) && !life.removed) life.removed = at;
  }
  for (const auto& [name, job] : plan) {
    lives_[name].versions.emplace_back(at, job);
    lives_[name].removed.reset();
  }
}

/// A spell out of the plan counts, under the rule that the job had, once the job is back.
std::vector<Instant> Model::occurrences(const Life& life, Instant until) {
  until = std::min(until, life.removed.value_or(until));
  const auto& [born, first] = life.versions.front();
  if (first.period == Duration{}) {
    return born + first.delay <= until ? std::vector{born + first.delay} : std::vector<Instant>{};
  }
  std::vector<Instant> all;
  for (std::size_t index = 0; index < life.versions.size(); ++index) {
    const auto& [since, job] = life.versions[index];
    const Instant end = index + 1 < life.versions.size() ? std::min(until, life.versions[index + 1].first) : until;
    for (Instant due = period_start(since, job.period) + job.period; due <= end; due += job.period) all.push_back(due);
  }
  return all;
}

std::optional<std::string> Model::check(const Cluster& cluster, Instant until) const {
  // A rerun, or a run that is carried on to a job: `check_pipeline` counts those.
  const auto is_repeat = [this](const runtime::RunRecord& record) {
    return record.origin == runtime::Origin::request && !triggers_.contains({record.job, record.due});
  };
  std::set<std::pair<std::string, Instant>> started;
  for (const Cluster::Start& start : cluster.starts) {
    if (start.overlaps) return complaint(start.job, start.due, "overlaps itself");
    if (start.early) return complaint(start.job, start.due, "is early");
    const auto& records = cluster.database.records.at(start.job);
    if (!records.contains(start.number) || records.at(start.number).due != start.due) {
      return complaint(start.job, start.due, "ran with no record");
    }
    if (!is_repeat(records.at(start.number)) && !started.emplace(start.job, start.due).second) {
      return complaint(start.job, start.due, "ran twice");
    }
  }

  for (const auto& [job, life] : lives_) {
    const ModelJob& kind = life.versions.front().second;
    const auto nominal = [&](Instant due) { return kind.jittered ? period_start(due, kind.period) : due; };
    std::map<Instant, int> records;
    for (const Instant due : occurrences(life, cluster.now())) records[due] = 0;
    std::map<Instant, int> triggers;
    if (cluster.database.records.contains(job)) {
      for (const auto& [number, record] : cluster.database.records.at(job)) {
        const bool ended = record.result.outcome != runtime::Outcome::running;
        if (!ended && record.due <= until) return complaint(job, record.due, "never ended");
        if (is_repeat(record)) continue;
        // Triggers come at times at which nothing else does.
        if (triggers_.contains({job, record.due})) {
          ++triggers[record.due];
          continue;
        }
        std::uint64_t covered = 0;
        const auto end = records.upper_bound(nominal(record.last_due));
        for (auto due = records.lower_bound(nominal(record.due)); due != end; ++due, ++covered) ++due->second;
        if (covered != record.count) return complaint(job, record.due, "has a record of what was never due");
      }
    }
    for (const auto& [due, count] : records) {
      if (count > 1 || (count == 0 && due <= until)) return complaint(job, due, fmt::format("has {} records", count));
    }
    for (const auto& [trigger, acknowledged] : triggers_) {
      const int count = triggers[trigger.second];
      if (trigger.first != job || count == 1 || (count == 0 && !acknowledged)) continue;
      return complaint(job, trigger.second, fmt::format("a trigger has {} records", count));
    }
  }
  return check_pipeline(cluster);
}

}  // namespace sched::testing
