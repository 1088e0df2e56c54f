#include "loop/gate.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "loop/upstream_view.hpp"

namespace sched::runtime {
namespace {

/// How many of the upstreams that a run still waits for are named.
constexpr std::size_t most_awaited = 10;

}  // namespace

GateTicket Gate::ask(GateRequest request, Listener listener) {
  const GateTicket ticket{request.slot, ++tickets_};
  Wait& wait = waits_[ticket] = {std::move(request), std::move(listener)};
  for (MetUpstream& each : wait.request.met) wait.met.emplace(std::move(each.job), std::move(each.results));
  open(ticket, wait);
  return ticket;
}

void Gate::open(GateTicket ticket, Wait& wait) {
  wait.task = space_.jobs[ticket.slot].binding->spec.task;
  const std::vector<std::string>& upstreams = wait.task->links().upstreams;
  ++wait.round;
  wait.unmet = 0;
  for (std::size_t index = 0; index < upstreams.size(); ++index) {
    if (wait.met.contains(upstreams[index])) continue;
    ++wait.unmet;
    Question& question = with_news(upstreams[index]).questions[need_of(wait, upstreams[index])];
    question.askers.push_back({ticket, wait.round, index});
    question.fresh = true;
    question.looked_up.reset();
  }
  to_report_.push_back(ticket);
}

Need Gate::need_of(const Wait& wait, std::string_view upstream) const {
  const GateRequest& request = wait.request;
  const Links& links = wait.task->links();
  Need need{.due = request.due, .origin = request.origin};
  if (request.results_only) {
    need.match = Need::Match::latest_ok;
  } else if (links.follows() && request.origin == Origin::request) {
    need.match = Need::Match::latest_run;
  } else if (const auto slot = links.follows() ? space_.jobs.find(upstream) : std::nullopt) {
    if (same_name(links.leader, space_.jobs[*slot].leader())) need.match = Need::Match::same;
  }
  return need;
}

Gate::Upstream& Gate::with_news(std::string_view name) {
  auto found = upstreams_.find(name);
  if (found == upstreams_.end()) found = upstreams_.emplace(name, Upstream{}).first;
  if (!std::exchange(found->second.listed, true)) news_.emplace_back(name);
  return found->second;
}

void Gate::note(Slot slot, const RunRecord& record, bool is_claim) {
  Entry& entry = space_.jobs[slot];
  std::vector<RunSummary>& latest = entry.busy().latest;
  const bool awaited = !graph_.downstreams(slot).empty();
  if (entry.owned() && (awaited || !latest.empty())) {
    const ProgressChange change(space_, slot);
    is_claim ? note_claim(latest, RunSummary::of(record), entry.schedule()) : note_end(latest, RunSummary::of(record));
    if (!awaited) latest.clear();
  }
  if (!awaited || record.result.outcome == Outcome::running) return;
  with_news(entry.name()).ended.push_back(RunSummary::of(record));
  wake_others(entry.name());
}

void Gate::wake_others(std::string_view job) {
  const auto is_elsewhere = [this](Slot slot) { return !space_.jobs[slot].owned(); };
  if (space_.shared && std::ranges::any_of(graph_.downstreams(job), is_elsewhere)) {
    space_.journal.batch().wakes_others = true;
  }
}

void Gate::stir(Slot slot) {
  const Entry& entry = space_.jobs[slot];
  if (graph_.link(slot) && entry.current()) {
    for (auto each = waits_.lower_bound({slot, 0}); each != waits_.end() && each->first.slot == slot; ++each) {
      open(each->first, each->second);
    }
  }
  if (upstreams_.contains(entry.name())) with_news(entry.name()).stirred = true;
  if (entry.owned()) wake_others(entry.name());
}

std::vector<Slot> Gate::waiting_jobs(std::size_t most) const {
  std::vector<Slot> slots;
  for (auto wait = waits_.begin(); wait != waits_.end() && slots.size() < most;) {
    slots.push_back(wait->first.slot);
    wait = waits_.upper_bound({slots.back(), tickets_});
  }
  return slots;
}

void Gate::poll() {
  for (const auto& [name, upstream] : upstreams_) {
    if (!space_.jobs.find_owned(name)) with_news(name).stirred = true;
  }
}

void Gate::looked_up(std::uint64_t sequence, std::vector<LookupResult> results) {
  for (LookupResult& result : results) {
    if (!upstreams_.contains(result.job)) continue;
    Upstream& upstream = with_news(result.job);
    upstream.found = std::move(result);
    upstream.found_in = sequence;
  }
}

bool Gate::decide() {
  if (news_.empty() && to_report_.empty()) return false;
  std::vector<Answer> answers;
  for (const std::string& name : std::exchange(news_, {})) {
    const auto found = upstreams_.find(name);
    review(name, found->second, answers);
    if (found->second.questions.empty()) upstreams_.erase(found);
  }
  for (const auto& [askers, pairing] : answers) {
    for (const Asker& asker : askers) deliver(asker, pairing);
  }
  std::vector<GateTicket> tickets = std::exchange(to_report_, {});
  // In the order of asking, so that the run that was due first goes first.
  std::ranges::sort(tickets, {}, &GateTicket::number);
  tickets.erase(std::ranges::unique(tickets).begin(), tickets.end());
  for (const GateTicket ticket : tickets) report(ticket);
  return true;
}

void Gate::review(const std::string& name, Upstream& upstream, std::vector<Answer>& answers) {
  upstream.listed = false;
  const bool stirred = std::exchange(upstream.stirred, false);
  const std::optional<LookupResult> found = std::exchange(upstream.found, std::nullopt);
  std::vector<RunSummary> ended = std::exchange(upstream.ended, {});
  if (upstream.questions.empty()) return;
  const Instant ended_up_to =
      ended.empty() ? Instant::min() : std::ranges::max(ended, {}, &RunSummary::last_due).last_due;
  const bool any_ended = !ended.empty();
  const UpstreamView view(space_, name, std::move(ended), found ? &*found : nullptr);

  for (auto each = upstream.questions.begin(); each != upstream.questions.end();) {
    auto& [need, question] = *each;
    const bool changed =
        std::exchange(question.fresh, false) || stirred || (any_ended && question.awaited <= ended_up_to);
    const bool answered = found && question.looked_up && *question.looked_up <= upstream.found_in;
    if (!changed && !answered) {
      ++each;
      continue;
    }
    std::erase_if(question.askers, [this](const Asker& asker) { return wait_of(asker) == nullptr; });
    Pairing pairing = view.pair(need, answered);
    pairing.user = view.user();
    const bool needs_history = pairing.verdict == Pairing::Verdict::needs_history;
    if (question.askers.empty() || (pairing.verdict != Pairing::Verdict::wait && !needs_history)) {
      answers.push_back({std::move(question.askers), std::move(pairing)});
      each = upstream.questions.erase(each);
      continue;
    }
    question.awaited = pairing.awaited;
    if (needs_history || (changed && view.remote())) {
      const std::uint64_t sequence = space_.journal.look_up(name, needs_history);
      if (!question.looked_up) question.looked_up = sequence;
    }
    ++each;
  }
}

Gate::Wait* Gate::wait_of(const Asker& asker) {
  const auto found = waits_.find(asker.ticket);
  return found != waits_.end() && found->second.round == asker.round ? &found->second : nullptr;
}

void Gate::deliver(const Asker& asker, const Pairing& pairing) {
  Wait* wait = wait_of(asker);
  if (wait == nullptr) return;
  const std::string& name = wait->task->links().upstreams[asker.upstream];
  const bool unmet = pairing.verdict == Pairing::Verdict::unmet;
  // The name may have passed to another user's job since this one was checked.
  if (unmet || !same_user(pairing.user, wait->task->user())) {
    const auto over = waits_.extract(asker.ticket);
    return over.mapped().listener({.verdict = Passage::Verdict::skip,
                                   .detail = unmet ? pairing.detail : name + " is a job of another user",
                                   .for_pause = pairing.for_pause});
  }
  wait->met.emplace(name, pairing.results);
  --wait->unmet;
  // A report takes time in proportion to all the upstreams, so a wide join has few.
  if (wait->unmet <= most_awaited || std::has_single_bit(wait->unmet)) to_report_.push_back(asker.ticket);
}

void Gate::report(GateTicket ticket) {
  const auto found = waits_.find(ticket);
  if (found == waits_.end()) return;
  const Wait& wait = found->second;
  const bool over = wait.unmet == 0;
  Passage passage{.verdict = over ? Passage::Verdict::go : Passage::Verdict::wait, .upstreams = {.over = over}};
  for (const std::string& name : wait.task->links().upstreams) {
    if (const auto met = wait.met.find(name); met != wait.met.end()) {
      passage.upstreams.met.push_back({name, met->second});
    } else if (passage.upstreams.awaited.size() < most_awaited) {
      passage.upstreams.awaited.push_back(name);
    }
  }
  const Listener listener = wait.listener;
  if (over) waits_.erase(found);
  listener(std::move(passage));
}

}  // namespace sched::runtime
