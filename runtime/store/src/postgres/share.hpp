// How much of the work is one node's. Each node decides for itself from the same table, and they agree.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace sched::store::postgres {

/// Another node whose lease holds and that is not stopping.
struct Peer {
  std::int64_t jobs = 0;
  bool willing = false;  ///< It can run every job, and has been heard from lately.
};

struct Share {
  std::int64_t take = 0;  ///< At most so many free rows.
  std::int64_t surplus = 0;
};

/// Rows are left or given up only for a willing node that has less than an even share. Such a node takes whichever
/// they are, so none comes back, and the rows that only this node can run stay with it.
[[nodiscard]] inline Share share_out(std::int64_t live, std::int64_t mine, std::span<const Peer> peers) {
  const std::int64_t even = (live + std::ssize(peers)) / (std::ssize(peers) + 1);
  std::int64_t wanted = 0;
  std::int64_t free = live - mine;
  for (const Peer& peer : peers) {
    if (peer.willing) wanted += std::max<std::int64_t>(even - peer.jobs, 0);
    free -= peer.jobs;
  }
  free = std::max<std::int64_t>(free, 0);
  // With some slack, so that jobs that come and go do not keep others moving.
  if (wanted > free && mine > even + (even / 20)) return {.surplus = std::min(mine - even, wanted - free)};
  return {.take = std::clamp<std::int64_t>(std::max(even - mine, free - wanted), 0, free)};
}

}  // namespace sched::store::postgres
