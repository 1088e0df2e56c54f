// What is waiting to be committed, in order.
#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "loop/entry.hpp"

namespace sched::runtime {

/// A batch, and what hangs on its commit.
struct Parcel {
  Batch batch;
  std::uint64_t term = 0;     ///< The lease under which it was filled.
  std::vector<Slot> changed;  ///< One for each of the batch's changes.
  std::vector<Ticket> claims;
  std::vector<std::pair<Answer, CommandResult>> receipts;
  bool delayed = false;  ///< The store failed while it waited.
  bool ends_load = false;

  /// Whether anybody is waiting for it. The ends of runs alone can wait for company.
  [[nodiscard]] bool urgent() const {
    return !claims.empty() || !receipts.empty() || !changed.empty() || !batch.offers.empty() || batch.renew ||
           !batch.replies.empty() || !batch.released.empty() || ends_load;
  }
};

class Journal {
 public:
  /// The parcel to add to.
  [[nodiscard]] Parcel& open() {
    if (parcels_.empty() || sealed_) {
      Parcel& parcel = parcels_.emplace_back();
      parcel.batch.sequence = ++sequence_;
      parcel.term = term_;
      sealed_ = false;
    }
    return parcels_.back();
  }

  /// A store applies offers first, so one must not join what was meant to come before it: a retirement, a release
  /// or, if `row_may_be_there`, another offer or change of its own row.
  [[nodiscard]] Parcel& open_for_offer(bool row_may_be_there) {
    const Batch& batch = open().batch;
    if (!batch.retired.empty() || !batch.released.empty() ||
        (row_may_be_there && !(batch.offers.empty() && batch.changes.empty()))) {
      seal();
    }
    return open();
  }

  /// What is added from here on goes in a later parcel.
  void seal() { sealed_ = true; }

  /// The oldest parcel. From here on its batch does not change, so the store's thread may read it.
  [[nodiscard]] Parcel& send() {
    if (parcels_.size() == 1) sealed_ = true;
    return parcels_.front();
  }

  [[nodiscard]] Parcel take_sent() {
    Parcel parcel = std::move(parcels_.front());
    parcels_.pop_front();
    return parcel;
  }

  void begin_term() {
    ++term_;
    sealed_ = true;
  }

  [[nodiscard]] std::uint64_t term() const { return term_; }
  [[nodiscard]] bool empty() const { return parcels_.empty(); }
  [[nodiscard]] bool urgent() const { return parcels_.size() > 1 || (!empty() && parcels_.front().urgent()); }
  [[nodiscard]] std::deque<Parcel>& parcels() { return parcels_; }

 private:
  std::deque<Parcel> parcels_;
  std::uint64_t sequence_ = 0;
  std::uint64_t term_ = 0;
  bool sealed_ = false;
};

}  // namespace sched::runtime
