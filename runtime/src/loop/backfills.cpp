#include "loop/backfills.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sched/runtime/backfill_plan.hpp"
#include "sched/text/plural.hpp"

namespace sched::runtime {
namespace {

/// Of a job's backfills that have ended, so many stay in its progress.
constexpr std::ptrdiff_t kept_backfills = 8;
/// Occurrences that are worked out, and put to the gate, at a time.
constexpr std::size_t look_ahead_length = 256;
/// Runs that take less than this, and start no process, are claimed ahead: a commit each would take longer than they.
constexpr std::chrono::milliseconds brief_run{1};
/// So much work is claimed ahead, and so many runs at most. A crash interrupts them all.
constexpr std::chrono::milliseconds work_ahead{20};
constexpr std::size_t most_ahead = 400;
/// How many occurrences a job may be ahead of one downstream, which needs their records. A restart can double it.
constexpr std::size_t longest_lead = kept_runs * 2 / 5;
/// In a cluster the jobs of a request begin one after the other, within this time.
constexpr Duration longest_beginning = std::chrono::seconds{5};
/// How long a run is taken to last until one has ended.
constexpr Duration assumed_length = std::chrono::hours{1};
constexpr Duration pool_limits_lifetime = std::chrono::seconds{5};

/// Takes one occurrence out of what it owes.
void leave_out(Backfill& backfill, Instant due) {
  if (!backfill.owes(due)) return;
  const auto span = std::ranges::lower_bound(backfill.owed, due, {}, &DueSpan::last);
  const DueSpan before{span->first, due - Duration{1}};
  span->first = due + Duration{1};
  backfill.owed.insert(span, before);
  std::erase_if(backfill.owed, [](DueSpan each) { return each.first > each.last; });
  --backfill.total;
  ++backfill.left_out;
}

bool overlap(const Backfill& one, const Backfill& other) {
  return std::ranges::any_of(one.owed, [&](DueSpan span) {
    const auto next = std::ranges::lower_bound(other.owed, span.first, {}, &DueSpan::last);
    return next != other.owed.end() && next->first <= span.last;
  });
}

/// The due times of the job's runs that are going or waiting.
std::vector<Instant> open_dues(Entry& entry, const ActiveRuns& runs, Instant now) {
  std::vector<Instant> dues;
  if (!entry.paused && entry.next_due <= now) dues.push_back(entry.next_due);
  for (const Ticket ticket : entry.busy().going) dues.push_back(runs.record(ticket).due);
  for (const auto* queue : {&entry.busy().pending, &entry.busy().held}) {
    for (const Pending& waiting : *queue) {
      if (waiting.stretch.runs()) dues.push_back(waiting.stretch.first);
    }
  }
  return dues;
}

}  // namespace

std::optional<Backfill> Backfills::begin(Slot slot, Backfill backfill) {
  Entry& entry = space_.jobs[slot];
  Activity& activity = entry.busy();
  space_.touched.push_back(slot);
  const auto clashes = [&](const Backfill& other) { return other.id == backfill.id || overlap(backfill, other); };
  if (std::ranges::any_of(activity.backfills, clashes)) return std::nullopt;

  const Timeline timeline = entry.recurrence().timeline(entry.name(), backfill.start);
  for (const Instant due : open_dues(entry, runs_, space_.now())) {
    if (!occurrences_in(timeline, {due, due}, 1).empty()) leave_out(backfill, due);
  }
  if (backfill.total == 0) backfill.owed.clear();

  const ProgressChange change(space_, slot);
  auto ended = std::ranges::count_if(activity.backfills, std::not_fn(&Backfill::going));
  std::erase_if(activity.backfills, [&](const Backfill& old) { return !old.going() && ended-- >= kept_backfills; });
  activity.backfills.push_back(backfill);
  entry.listed_finished = false;
  forget_items(lanes_[slot]);
  lanes_[slot].recent.clear();
  elsewhere_.clear();
  space_.say(Event::Kind::notice,
             fmt::format("a backfill of '{}' begins, with {}", entry.name(), counted(backfill.total, "run")));
  return backfill;
}

std::vector<Backfill> Backfills::stop(Slot slot, std::string_view origin) {
  std::vector<Backfill> stopped;
  Entry& entry = space_.jobs[slot];
  if (!entry.owned() || !entry.activity) return stopped;
  for (Backfill& backfill : entry.activity->backfills) {
    if (!backfill.going() || !(origin.empty() || same_name(backfill.origin, origin))) continue;
    const ProgressChange change(space_, slot);
    backfill.stop();
    runs_.stop_backfill(slot, backfill.id);
    stopped.push_back(backfill);
    space_.say(Event::Kind::notice, fmt::format("the backfill of '{}' is stopped", entry.name()));
  }
  if (stopped.empty()) return stopped;
  space_.touched.push_back(slot);
  space_.stir(slot);
  return stopped;
}

void Backfills::take_ends() {
  for (const BackfillEnd& end : runs_.take_backfill_ends()) {
    Lane& lane = lanes_.at(end.slot);
    --lane.open;
    lane.started -= end.started ? 1 : 0;
    if (end.length) {
      lane.usual = lane.longest ? (7 * lane.usual + *end.length) / 8 : *end.length;
      if (!lane.longest) lane.pool_limits_until = {};
      lane.longest = std::max(lane.longest, end.length);
      const auto fit = static_cast<std::size_t>(work_ahead / std::max(lane.usual, Timestamp::duration{1}));
      const bool brief = !end.had_process && lane.usual < brief_run * lane.parallel;
      lane.ahead = brief ? std::min({lane.ahead + 1, fit * lane.parallel, most_ahead}) : 0;
    }
    lane.ends.push_back(end);
    count_ends(end.slot, lane);
  }
}

void Backfills::count_ends(Slot slot, Lane& lane) {
  Entry& entry = space_.jobs[slot];
  if (!entry.owned() && !entry.has_left()) return;
  std::vector<Backfill>& backfills = entry.busy().backfills;
  const auto count = [&](Backfill& backfill, Outcome outcome, std::uint64_t runs) {
    const ProgressChange change(space_, slot);
    backfill.running -= runs;
    (outcome == Outcome::ok ? backfill.ok : is_failure(outcome) ? backfill.failed : backfill.skipped) += runs;
    if (backfill.going() || backfill.stopped) return;
    space_.say(backfill.succeeded() ? Event::Kind::notice : Event::Kind::warning,
               fmt::format("the backfill of '{}' has ended: {} ok, {} failed, {} skipped", entry.name(), backfill.ok,
                           backfill.failed, backfill.skipped));
  };
  for (const BackfillEnd& end : lane.ends) {
    const auto backfill = std::ranges::find(backfills, end.id, &Backfill::id);
    const bool stored = end.outcome != Outcome::running;
    if (stored && backfill != backfills.end() && backfill->running > 0) count(*backfill, end.outcome, 1);
  }
  lane.ends.clear();
  // The rest were an earlier owner's.
  for (Backfill& backfill : backfills) {
    if (lane.open == 0 && backfill.running > 0) count(backfill, Outcome::interrupted, backfill.running);
  }
}

void Backfills::advance(Slot slot) {
  const Entry& entry = space_.jobs[slot];
  const auto goes_on = [&] { return entry.owned() && entry.peek().has_backfill(); };
  if (!goes_on() && (lanes_.empty() || !lanes_.contains(slot))) return;
  Lane& lane = lanes_[slot];
  count_ends(slot, lane);
  start_claimed(slot, lane);
  if (goes_on() && !space_.stopping) {
    while (claim_next(slot, lane)) {
    }
  } else {
    forget_items(lane);
  }
  wake_upstreams(entry.name());
  if (!goes_on() && lane.open == 0 && lane.ends.empty()) lanes_.erase(slot);
}

void Backfills::fill_places() {
  if (without_room_.empty() || room() == 0 || space_.health.store_failure) return;
  for (const Slot slot : std::exchange(without_room_, {})) advance(slot);
}

void Backfills::advance_all() {
  for (const auto& [slot, lane] : lanes_) space_.touched.push_back(slot);
}

void Backfills::poll() {
  for (const auto& [job, upstreams] : ahead_of_) {
    if (space_.shared) space_.journal.look_up(job);
  }
}

void Backfills::looked_up(const std::vector<LookupResult>& results) {
  for (const LookupResult& result : results) {
    if (!ahead_of_.contains(result.job)) continue;
    elsewhere_[result.job] =
        result.row && !result.row->retired ? result.row->progress.backfills : std::vector<Backfill>{};
    wake_upstreams(result.job);
  }
}

void Backfills::wake_upstreams(std::string_view job) {
  const auto found = ahead_of_.find(job);
  if (found == ahead_of_.end()) return;
  space_.touched.insert(space_.touched.end(), found->second.begin(), found->second.end());
  ahead_of_.erase(found);
}

bool Backfills::is_too_far_ahead(Slot slot, const Lane& lane, const Backfill& backfill) {
  if (!backfill.carries_on || lane.recent.size() < longest_lead) return false;
  const bool just_begun = space_.shared && space_.now() < Instant{Duration{backfill.id}} + longest_beginning;
  const auto is_behind = [&](std::span<const Backfill> theirs) {
    const auto part = std::ranges::find(theirs, backfill.id, &Backfill::id);
    if (part == theirs.end()) return just_begun;
    return !part->owed.empty() && part->owed.front().first < lane.recent[1];
  };
  for (const Slot downstream : gate_.graph().downstreams(slot)) {
    Entry& entry = space_.jobs[downstream];
    const std::string name{entry.name()};
    const auto known = elsewhere_.find(name);
    const bool is_elsewhere = !entry.owned() && space_.shared;
    if (is_elsewhere ? known != elsewhere_.end() && !is_behind(known->second)
                     : !entry.owned() || !is_behind(entry.busy().backfills)) {
      continue;
    }
    if (is_elsewhere && known == elsewhere_.end()) space_.journal.look_up(name);
    ahead_of_[name].insert(slot);
    return true;
  }
  return false;
}

/// The places under --max-running that backfills may take: a quarter stay free, for regular runs.
std::size_t Backfills::room() const {
  const std::size_t size = space_.settings.max_running;
  const std::size_t kept = space_.stopping ? 0 : std::min((size + 3) / 4, size - 1);
  return runs_.free_places() - std::min(kept, runs_.free_places());
}

void Backfills::start_claimed(Slot slot, Lane& lane) {
  for (; !lane.claimed.empty(); lane.claimed.pop_front()) {
    const bool its_turn = lane.started < lane.parallel;
    const auto start = runs_.start_claimed(lane.claimed.front(), its_turn && room() > 0);
    if (start == ActiveRuns::Start::waits) {
      if (its_turn && room() == 0) without_room_.insert(slot);
      return;
    }
    lane.started += start == ActiveRuns::Start::started ? 1 : 0;
  }
}

/// The backfill that owes the oldest occurrence, which is then the lane's first item.
Backfill* Backfills::look_ahead(Slot slot, Lane& lane) {
  Entry& entry = space_.jobs[slot];
  std::vector<Backfill>& backfills = entry.busy().backfills;
  while (const auto first = first_owed(backfills)) {
    Backfill& backfill = *std::ranges::find_if(backfills, [&](const Backfill& each) { return each.owes(*first); });
    if (lane.binding.get() == &*entry.binding && !lane.items.empty() && lane.items.front().occurrence.at == *first) {
      return &backfill;
    }
    forget_items(lane);
    lane.binding = entry.binding;
    const Timeline timeline = entry.recurrence().timeline(entry.name(), backfill.start);
    for (const Occurrence& each : occurrences_in(timeline, backfill.owed.front(), look_ahead_length)) {
      lane.items.push_back({each});
    }
    if (!lane.items.empty() && lane.items.front().occurrence.at == *first) continue;
    const ProgressChange change(space_, slot);
    if (lane.items.empty()) {
      backfill.owed.erase(backfill.owed.begin());  // An edit has left it no occurrence.
    } else {
      backfill.owed.front().first = lane.items.front().occurrence.at;
    }
    space_.stir(slot);
  }
  forget_items(lane);
  return nullptr;
}

void Backfills::forget_items(Lane& lane) {
  for (const Item& item : std::exchange(lane.items, {})) {
    if (item.asked) gate_.cancel(*item.asked);
  }
  lane.asked = 0;
  pools_.release(lane.place);
}

void Backfills::ask_gate(Slot slot, Lane& lane) {
  const Entry& entry = space_.jobs[slot];
  const bool gated = entry.has_upstreams();
  for (const std::size_t end = std::min(lane.items.size(), lane.parallel + lane.ahead + 1); lane.asked < end;) {
    Item& item = lane.items[lane.asked++];
    if (!gated) {
      item.passage = Passage{.verdict = Passage::Verdict::go};
      continue;
    }
    // An item stays where it is until it has its answer, or the question is cancelled.
    item.asked = gate_.ask({.slot = slot, .due = item.occurrence.at, .origin = Origin::backfill},
                           [this, slot, &item](Passage passage) {
                             if (passage.verdict == Passage::Verdict::wait) return;
                             item.asked.reset();
                             item.passage = std::move(passage);
                             space_.touched.push_back(slot);
                           });
  }
}

/// For each of the job's pools: its size, less a place for each job that may want one while a run of this one lasts.
const std::vector<std::uint32_t>& Backfills::pool_limits(Slot slot, Lane& lane) {
  const std::vector<Pool>& pools = space_.jobs[slot].links().pools;
  const Instant now = space_.now();
  if (now < lane.pool_limits_until && lane.pool_limits.size() == pools.size()) return lane.pool_limits;
  lane.pool_limits_until = now + pool_limits_lifetime;
  const Instant soon =
      lane.pool_limits_until + (lane.longest ? std::chrono::ceil<Duration>(2 * *lane.longest) : assumed_length);
  lane.pool_limits.clear();
  for (const Pool& pool : pools) lane.pool_limits.push_back(pool.size);
  space_.jobs.each([&](Slot, const Entry& other) {
    for (const Pool& pool : other.links().pools) {
      const auto shared = std::ranges::find(pools, pool);
      if (shared == pools.end() || other.retired || (other.owned() && other.paused)) continue;
      std::uint32_t& limit = lane.pool_limits[static_cast<std::size_t>(shared - pools.begin())];
      const bool waits = other.owned() && !other.peek().nothing_waits();
      if (limit > 1 && (waits || due_after(other.timeline(), now, other.used()) <= soon)) --limit;
    }
  });
  return lane.pool_limits;
}

void Backfills::wait_for_room(Slot slot, Lane& lane) {
  pools_.release(lane.place);
  without_room_.insert(slot);
}

/// Whether the lane's first item can have a place under --max-running, and has those of its pools.
bool Backfills::has_places(Slot slot, Lane& lane) {
  const bool pooled = !space_.jobs[slot].links().pools.empty();
  const std::size_t ahead = pooled ? 0 : lane.ahead;
  if (lane.started + lane.claimed.size() >= lane.parallel + ahead) return false;
  if (lane.claimed.size() >= room() + ahead) {
    wait_for_room(slot, lane);
    return false;
  }
  if (!pooled) return true;
  if (lane.place == PlaceId{}) {
    lane.place = pools_.ask({slot}, lane.items.front().occurrence.at, pool_limits(slot, lane));
  }
  return pools_.holds(lane.place);
}

bool Backfills::claim_next(Slot slot, Lane& lane) {
  if (space_.health.store_failure) {
    wait_for_room(slot, lane);
    return false;
  }
  Backfill* backfill = look_ahead(slot, lane);
  if (backfill == nullptr) return false;
  lane.parallel = backfill->parallel;
  ask_gate(slot, lane);
  Item& item = lane.items.front();
  if (!item.passage || is_too_far_ahead(slot, lane, *backfill)) {
    pools_.release(lane.place);
    return false;
  }
  const bool runs = item.passage->verdict == Passage::Verdict::go;
  if (runs ? !has_places(slot, lane) : lane.open >= lane.parallel + most_ahead) return false;

  const Instant due = item.occurrence.at;
  Pending pending{.stretch = {due, due, 1, runs ? Cause::backfill : Cause::upstream}, .rule = item.occurrence.rule};
  pending.origin = Origin::backfill;
  pending.upstreams = std::move(item.passage->upstreams);
  pending.detail = std::move(item.passage->detail);
  pending.backfill = {backfill->id, {item.occurrence.rule}, std::exchange(lane.place, {})};
  if (runs) pending.backfill->rules = space_.jobs[slot].rules_of(item.occurrence, backfill->start);
  lane.items.pop_front();
  --lane.asked;

  const ProgressChange change(space_, slot);
  DueSpan& span = backfill->owed.front();
  span.first = lane.items.empty() ? due + Duration{1} : lane.items.front().occurrence.at;
  if (span.first > span.last) backfill->owed.erase(backfill->owed.begin());
  backfill->reached = due;
  ++backfill->running;
  ++lane.open;
  lane.recent.push_back(due);
  if (lane.recent.size() > longest_lead) lane.recent.pop_front();
  // An upstream on another node may be waiting for it to come closer.
  const bool has_moved_on = backfill->claimed() % (longest_lead / 4) == 0 || backfill->owed.empty();
  if (has_moved_on && space_.shared && backfill->carries_on) space_.journal.batch().wakes_others = true;
  runs_.claim(slot, std::move(pending));
  if (runs) lane.claimed.push_back(space_.jobs[slot].busy().going.back());
  return true;
}

}  // namespace sched::runtime
