#include "simulation/fake_database.hpp"

#include <algorithm>
#include <utility>

#include "sched/runtime/row_rules.hpp"

namespace sched::testing {

using runtime::Batch;
using runtime::JobId;
using runtime::Outcome;
using runtime::Update;
using Connection = FakeDatabase::Connection;

void FakeDatabase::write(runtime::RunRecord record, int lease_id) {
  record.node = std::to_string(lease_id);
  records[record.job][record.number] = std::move(record);
}

void FakeDatabase::end_lease(int id) {
  leases_.erase(id);
  for (auto& [name, row] : rows_) {
    if (row.owner == id) row.owner = 0;
  }
  for (auto& [job, numbered] : records) {
    for (auto& [number, record] : numbered) {
      const bool cut_off = record.result.outcome == Outcome::running && record.node == std::to_string(id);
      if (!cut_off) continue;
      record.result.outcome = Outcome::interrupted;
      interrupted.insert(record.id());
    }
  }
}

Connection::Connection(FakeDatabase& database) : database_(database) {
  database_.connections_.push_back(this);
  if (!shared()) database_.end_lease(database_.last_lease_);
}

Connection::~Connection() { std::erase(database_.connections_, this); }

void Connection::set_cut_off(bool cut_off) {
  cut_off_ = cut_off;
  if (!cut_off && shared() && notify_) notify_();
}

std::vector<runtime::JobRow> Connection::jobs() {
  if (cut_off_) throw runtime::StoreError(runtime::StoreError::Kind::passing, "no answer");
  std::vector<runtime::JobRow> live;
  for (const auto& [name, row] : database_.rows_) {
    if (!row.job.retired) live.push_back(row.job);
  }
  return live;
}

Update Connection::commit(const Batch& batch) {
  const auto fail = [] { throw runtime::StoreError(runtime::StoreError::Kind::passing, "no answer"); };
  if (cut_off_) fail();
  if (std::exchange(sequence_, batch.sequence) != batch.sequence) answer_ = apply(batch);
  if (std::exchange(changed_, false) && shared()) {
    for (Connection* each : database_.connections_) {
      if (!each->cut_off_ && each->notify_) each->notify_();
    }
  }
  if (std::exchange(loses_answer, false)) fail();
  return answer_;
}

bool Connection::can_run(const Row& row) const {
  const auto offered = offered_.find(row.job.definition.name);
  const bool has_it = offered != offered_.end() && offered->second == row.job.definition.timing->hash;
  return !row.job.retired && (row.job.definition.added || has_it);
}

bool Connection::wins(const Row& row, const runtime::Change& change) const {
  const bool entitled = change.settles ? row.job.retired && row.owner == 0
                                       : !row.job.retired && row.owner == lease_ && row.adopted == row.generation;
  const runtime::Progress& held = row.job.progress;
  const runtime::Progress& expected = change.expected;
  return entitled && row.job.definition.timing->hash == change.progress.hash && held.hash == expected.hash &&
         held.last_due == expected.last_due && held.used == expected.used && held.records == expected.records;
}

void Connection::take(const runtime::Offer& offer, std::vector<Row*>& reread, Update& update) {
  const runtime::Definition& definition = offer.definition;
  const auto [found, is_new] = database_.rows_.try_emplace(definition.name);
  Row& row = found->second;
  if (is_new) row.job = runtime::first_row(JobId{std::ssize(database_.rows_)}, offer);
  const auto offered = is_new ? runtime::Offered::restarted : take_offer(row.job, offer, update);
  if (offered == runtime::Offered::refused) return;
  if (offered == runtime::Offered::restarted) ++row.generation;
  changed_ = changed_ || offered != runtime::Offered::unchanged;
  offered_[definition.name] = definition.timing->hash;
  if (row.owner == lease_ ? offer.reread || row.adopted != row.generation : !shared()) reread.push_back(&row);
}

void Connection::retire(Row& row, Instant at) {
  offered_.erase(row.job.definition.name);
  if (std::exchange(row.job.retired, true)) return;
  row.job.retired_at = at;
  if (!shared()) row.owner = 0;
  changed_ = true;
}

void Connection::exchange_places(const runtime::PlaceDemand& demand, Update& update) {
  std::vector<runtime::PlaceDemand> others;
  for (const auto& [id, other] : database_.leases_) {
    if (id != lease_) others.push_back(other.places);
  }
  runtime::PlaceDemand& own = database_.leases_[lease_].places;
  const runtime::PlaceDemand before = std::exchange(own, demand);
  update.places = allot(own, others);
  changed_ = changed_ || (update.places.others_can_go && own != before);
}

void Connection::hand_over(Row& row, Update& update) {
  row.owner = lease_;
  row.adopted = row.generation;
  update.adopted.push_back(row.job);
}

Update Connection::apply(const Batch& batch) {
  auto& leases = database_.leases_;
  const runtime::SteadyTime now = database_.clock_.steady();
  if (batch.rejoin || lease_ == 0) {
    database_.end_lease(lease_);
    lease_ = ++database_.last_lease_;
    leases[lease_].until = now + FakeDatabase::lease;
    changed_ = true;
  }
  for (const auto& [id, other] : std::map{leases}) {
    if (!shared() || !batch.renew || other.until > now) continue;
    database_.end_lease(id);
    changed_ = true;
  }
  Update update{.expired = shared() && (!leases.contains(lease_) || leases[lease_].until <= now)};
  if (!update.expired && batch.renew) leases[lease_].until = now + FakeDatabase::lease;
  if (!update.expired && batch.leaving) leases[lease_].leaving = true;

  if (!update.expired && batch.places) exchange_places(*batch.places, update);

  std::vector<Row*> reread;
  if (batch.whole_plan) offered_.clear();
  for (const runtime::Offer& offer : batch.offers) take(offer, reread, update);
  for (auto& [name, row] : database_.rows_) {
    if (batch.whole_plan && !row.job.definition.added && !offered_.contains(name)) retire(row, batch.retired_at);
    for (const runtime::Change& change : batch.changes) {
      if (change.id != row.job.id) continue;
      if (update.expired || !wins(row, change)) {
        update.lost.push_back(change.id);
        continue;
      }
      row.job.progress = change.progress;
      for (const runtime::RunRecord& record : change.records) database_.write(record, lease_);
    }
    if (std::ranges::count(batch.retired, name) > 0) retire(row, batch.retired_at);
    if (std::ranges::count(batch.released, row.job.id) > 0 && row.owner == lease_) {
      row.owner = 0;
      changed_ = true;
    } else if (!update.expired && std::ranges::count(reread, &row) > 0 && can_run(row)) {
      hand_over(row, update);
    }
  }
  for (const runtime::RunRecord& record : batch.records) database_.write(record, lease_);
  if (!update.expired && (batch.renew || batch.whole_plan)) balance(batch, update);
  write_inboxes(batch, update);
  for (const runtime::Lookup& lookup : batch.lookups) update.looked_up.push_back(look_up(lookup));
  if (!update.expired && (batch.renew || !batch.lookups.empty() || !update.adopted.empty())) {
    for (const runtime::InboxItem& item : database_.inboxes_) {
      if (database_.rows_.at(item.run.job).owner == lease_) update.inbox.push_back(item);
    }
  }
  return update;
}

void Connection::write_inboxes(const Batch& batch, const Update& update) {
  changed_ = changed_ || batch.wakes_others;
  const auto lost = [&](JobId row) { return std::ranges::count(update.lost, row) > 0; };
  for (const auto& [id, row, run] : batch.carried) {
    if (row != JobId{} && !lost(row)) continue;
    database_.inboxes_.push_back({++database_.last_item_, database_.rows_.at(run.job).job.id, run});
    changed_ = true;
  }
  for (const runtime::InboxItem& item : batch.received) {
    if (!lost(item.row)) std::erase_if(database_.inboxes_, [&](const auto& kept) { return kept.id == item.id; });
  }
}

runtime::LookupResult Connection::look_up(const runtime::Lookup& lookup) const {
  runtime::LookupResult result{.job = lookup.job};
  for (const runtime::InboxItem& item : database_.inboxes_) {
    if (item.run.job == lookup.job) result.inbox.push_back(item.run);
  }
  if (const auto row = database_.rows_.find(lookup.job); row != database_.rows_.end()) result.row = row->second.job;
  if (const std::uint64_t until = lookup.recent_until; until != 0) {
    for (const auto& [number, record] : database_.records[lookup.job]) {
      if (number > until || until - number >= runtime::Lookup::recent_runs) continue;
      result.recent.push_back(runtime::RunSummary::of(record));
    }
  }
  if (!lookup.history) return result;
  auto& history = result.history.emplace();
  for (const auto& [number, record] : database_.records[lookup.job]) history.push_back(runtime::RunSummary::of(record));
  return result;
}

void Connection::balance(const Batch& batch, Update& update) {
  std::size_t live = 0;
  std::size_t mine = 0;
  bool all_can_run_all = true;
  update.all_finished = true;
  for (auto& [name, row] : database_.rows_) {
    if (row.owner == 0 && row.job.unsettled()) update.unsettled.push_back(row.job);
    if (row.owner == lease_ && (!can_run(row) || row.adopted != row.generation)) {
      update.revoked.push_back(row.job.id);
      if (row.job.retired) update.retired.push_back(row.job.id);
    }
    if (row.job.retired) continue;
    ++live;
    const runtime::Progress& progress = row.job.progress;
    update.all_finished = update.all_finished && progress.finished && progress.hash == row.job.definition.timing->hash;
    mine += row.owner == lease_ ? 1 : 0;
    for (const Connection* each : database_.connections_) all_can_run_all = all_can_run_all && each->can_run(row);
  }
  if (!shared() || database_.leases_[lease_].leaving) return;
  const auto nodes = static_cast<std::size_t>(
      std::ranges::count_if(database_.leases_, [](const auto& each) { return !each.second.leaving; }));
  const std::size_t even = all_can_run_all ? (live + nodes - 1) / nodes : live;
  update.surplus = mine - std::min(mine, even);
  for (auto& [name, row] : database_.rows_) {
    if (mine >= even || row.owner != 0 || !can_run(row) || std::ranges::count(batch.released, row.job.id) > 0) continue;
    hand_over(row, update);
    ++mine;
  }
}

}  // namespace sched::testing
