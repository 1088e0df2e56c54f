// Keeps all stored output under one cap. Records stay; their output goes, by `output_rank` and then oldest first.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "sched/store/open.hpp"
#include "sql/query.hpp"

namespace sched::store {

/// A sweep reads history twice, to measure and then to drop, a page at a time, so that no step of it takes long.
class OutputCap {
 public:
  /// In a `shared` store it passes over the records that another writer has locked.
  explicit OutputCap(const OpenOptions& options, bool shared = false)
      : cap_(options.max_output), warn_(options.warn), shared_(shared) {}

  /// The state holds no more output than this, so that no sweep is needed until more is written.
  void assume_at_most(std::uint64_t bytes);
  void note_written(const Batch& batch);
  [[nodiscard]] bool due() const { return sweep_ || written_ > room_; }
  /// Goes on with a sweep, or begins one. `writers` share the room that it leaves.
  void step(Session& session, std::uint64_t writers = 1);
  /// Calls `work`, which takes the steps. If that fails the sweep starts over, and the log says so once.
  void attempt(const std::function<void()>& work);
  /// Has the next step begin a sweep.
  void start_over();

 private:
  /// A rank, and an age with its sign turned.
  using Order = std::pair<int, std::int64_t>;

  struct SweepPoint {
    std::size_t table = 0;
    std::int64_t key = 0;
    std::int64_t number = 0;
  };

  struct Sweep {
    Timestamp began;
    SweepPoint position;
    std::uint64_t total = 0;
    std::map<Order, std::uint64_t> bytes;
    /// Once all is measured: output before this goes, and `last_bytes` of that at it.
    std::optional<Order> last;
    std::uint64_t last_bytes = 0;
  };

  /// Returns how many records it read.
  std::size_t sweep_page(Session& session, Sweep& sweep) const;
  /// False if nothing needs to go.
  bool choose(Sweep& sweep) const;

  std::uint64_t cap_;
  Warn warn_;
  bool shared_;
  bool failing_ = false;
  std::uint64_t room_ = 0;
  std::uint64_t written_ = 0;  ///< Since the latest sweep began.
  std::optional<Sweep> sweep_;
};

}  // namespace sched::store
