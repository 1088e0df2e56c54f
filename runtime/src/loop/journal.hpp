// What is waiting to be committed, in order.
#pragma once

#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include "loop/entry.hpp"

namespace sched::runtime {

/// The answer to a command, held back until its change is stored.
struct Acknowledgement {
  Respond respond;
  CommandResult result;
  JobId row{};
};

/// How a command came from another node.
struct Forwarding {
  std::int64_t id = 0;
  std::uint64_t batch = 0;  ///< The sequence of the batch whose answer brought it.
};

/// A batch, and what depends on its commit.
struct PendingBatch {
  Batch batch;
  std::uint64_t term = 0;     ///< The lease under which it was filled.
  std::vector<Slot> changed;  ///< The jobs of the batch's changes.
  std::vector<Ticket> claims;
  NameMap<std::size_t> lookups;  ///< Their places in the batch.
  std::vector<Acknowledgement> acknowledgements;
  bool delayed = false;  ///< The store failed while it waited.
  bool ends_load = false;
  /// Run in order on the store's thread before each attempt to commit. A StoreError from one fails the attempt.
  std::vector<std::function<void(Batch&)>> preparations;

  /// Whether anybody is waiting for it. A batch that holds only the ends of runs waits for a group commit.
  [[nodiscard]] bool urgent() const {
    return !claims.empty() || !acknowledgements.empty() || !batch.changes.empty() || !batch.offers.empty() ||
           batch.renew || !batch.replies.empty() || !batch.released.empty() || ends_load || !batch.lookups.empty() ||
           !batch.carried.empty() || !batch.received.empty() || batch.wakes_others || batch.places;
  }
};

class Journal {
 public:
  /// The batch to add to.
  [[nodiscard]] PendingBatch& open() {
    if (batches_.empty() || sealed_) {
      PendingBatch& pending = batches_.emplace_back();
      pending.batch.sequence = ++sequence_;
      pending.term = term_;
      sealed_ = false;
    }
    return batches_.back();
  }
  [[nodiscard]] Batch& batch() { return open().batch; }

  /// A store applies offers first, so one must not join what was meant to come before it: a retirement, a release
  /// or, if `row_may_be_there`, another offer or change of its own row. Nor may it join offers that
  /// stand or fall together.
  [[nodiscard]] PendingBatch& open_for_offer(bool row_may_be_there) {
    const Batch& batch = open().batch;
    if (batch.all_or_none || !batch.retired.empty() || !batch.released.empty() ||
        (row_may_be_there && !(batch.offers.empty() && batch.changes.empty()))) {
      seal();
    }
    return open();
  }

  void retire(std::string_view name, Instant at) {
    if (!batch().retired.empty() && batch().retired_at != at) seal();
    batch().retired.emplace_back(name);
    batch().retired_at = at;
  }

  /// Returns the sequence of the batch whose answer will have it.
  std::uint64_t look_up(std::string_view job, bool history = false, std::uint64_t recent_until = 0) {
    const auto [place, is_new] = open().lookups.try_emplace(std::string{job}, batch().lookups.size());
    if (is_new) batch().lookups.push_back({place->first});
    if (history) batch().lookups[place->second].history = true;
    if (recent_until != 0) batch().lookups[place->second].recent_until = recent_until;
    return batch().sequence;
  }

  /// What is added from here on goes in a later batch.
  void seal() { sealed_ = true; }

  /// The oldest batch. From here on it does not change, so the store's thread may read it.
  [[nodiscard]] PendingBatch& send() {
    if (batches_.size() == 1) sealed_ = true;
    return batches_.front();
  }

  [[nodiscard]] PendingBatch take_sent() {
    PendingBatch sent = std::move(batches_.front());
    batches_.pop_front();
    if (sent.ends_load) ++answered_loads_;
    return sent;
  }

  void begin_term() {
    ++term_;
    sealed_ = true;
  }

  /// Returns its number, counted from 1.
  std::uint32_t begin_load() { return ++loads_; }
  [[nodiscard]] std::uint32_t loads() const { return loads_; }
  [[nodiscard]] std::uint32_t answered_loads() const { return answered_loads_; }
  [[nodiscard]] bool load_unanswered() const { return answered_loads_ < loads_; }

  [[nodiscard]] std::uint64_t term() const { return term_; }
  [[nodiscard]] bool sent_in_this_term() const { return batches_.front().term == term_; }
  [[nodiscard]] bool empty() const { return batches_.empty(); }
  [[nodiscard]] bool urgent() const { return batches_.size() > 1 || (!empty() && batches_.front().urgent()); }
  [[nodiscard]] std::deque<PendingBatch>& batches() { return batches_; }

 private:
  std::deque<PendingBatch> batches_;
  std::uint64_t sequence_ = 0;
  std::uint64_t term_ = 0;
  std::uint32_t loads_ = 0;
  std::uint32_t answered_loads_ = 0;
  bool sealed_ = false;
};

}  // namespace sched::runtime
