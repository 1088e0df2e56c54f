// State in a PostgreSQL schema, shared by any number of schedulers.
#include <fmt/format.h>
#include <unistd.h>

#include <random>

#include "back_ends.hpp"
#include "postgres/nodes.hpp"
#include "postgres/notify.hpp"
#include "postgres/schema.hpp"
#include "postgres/transaction.hpp"
#include "sched/os/account.hpp"
#include "sql/output_cap.hpp"

namespace sched::store::postgres {
namespace {

/// Chosen here, so that taking a lease can be repeated when its answer is lost.
std::int64_t new_lease_id() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::int64_t>(1)(entropy);
}

class ClusterStore final : public runtime::Store {
 public:
  ClusterStore(Address address, OpenOptions options) : options_(std::move(options)), address_(std::move(address)) {}

  ~ClusterStore() override {
    try {
      if (connection_ && connection_->usable()) end_leases(*connection_, node_.lease);
    } catch (const std::exception&) {
      connection_.reset();  // The lease runs out by itself.
    }
  }

  Update commit(const Batch& batch) override {
    try {
      if (!connection_ || !connection_->usable()) migrate(connection_.emplace(address_), options_.warn);
      std::optional<Update> update = confirm(batch);
      return update ? std::move(*update) : apply(batch);
    } catch (const NotAdmitted&) {
      // The connection stays, so that the lease can be ended.
      cache_.roll_back();
      connection_->script("ROLLBACK");
      throw;
    } catch (...) {
      // Closing rolls back.
      connection_.reset();
      if (!unconfirmed_) cache_.roll_back();
      throw;
    }
  }

  runtime::StoreReader& reader() override { return *reader_; }
  [[nodiscard]] std::optional<Duration> lease() const override { return address_.lease; }
  [[nodiscard]] std::int64_t lease_id() const override { return lease_; }
  void watch(const std::function<void()>& handler) override { listener_.watch(handler); }

 private:
  /// A batch whose COMMIT has been sent and not answered.
  struct Unconfirmed {
    std::uint64_t sequence = 0;
    Node node;
    Update update;
  };

  Update apply(const Batch& batch) {
    if (node_.lease == 0 || (batch.rejoin && joined_at_ != batch.sequence)) {
      if (node_.lease != 0) end_leases(*connection_, node_.lease);
      for (const JobId id : cache_.where([](const CachedRow& row) { return row.owned != 0; })) {
        cache_.edit(id, [](CachedRow& row) { row.owned = 0; });
      }
      cache_.keep();
      lease_ = node_.lease = new_lease_id();
      node_.jobs = -1;
      joined_at_ = batch.sequence;
    }
    if (joined_at_ == batch.sequence) join();
    if (batch.renew) end_leases(*connection_);

    Node node = node_;
    NodeTransaction transaction(*connection_, node, cache_, options_);
    connection_->script("BEGIN");
    Update update = transaction.apply(batch);
    unconfirmed_ = {batch.sequence, std::move(node), std::move(update)};
    connection_->script("COMMIT");
    if (transaction.should_notify_self()) listener_.notify();
    cap_.note_written(batch);
    if (batch.renew && !unconfirmed_->update.expired) report_stranded(unconfirmed_->node);
    limit_output();
    return keep();
  }

  void report_stranded(const Node& node) {
    const auto names = node.willing || node.leaving ? std::vector<std::string>{} : select_stranded(*connection_);
    if (std::exchange(stranded_, names.size()) >= names.size()) return;
    options_.warn(fmt::format(
        "no node can run '{}'{}: none that is up has the latest plan; start one, or reload this node's plan",
        names.front(), names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : ""));
  }

  /// Outside the batch, which stands whatever becomes of this. It waits for no other node.
  void limit_output() {
    if (!cap_.due()) return;
    const std::string_view nodes = "SELECT count(*) FROM sched_nodes WHERE NOT ended";
    cap_.attempt([&] { cap_.step(*connection_, static_cast<std::uint64_t>(connection_->number(nodes))); });
  }

  /// Also when the batch that joined comes again: the lease owns nothing yet, so it is safe to lengthen.
  void join() {
    connection_->run(R"(
      INSERT INTO sched_nodes (id, name, since, renewed, until, version)
      VALUES ($1, $2, now(), now(), now() + $3 * interval '1 ms', $4)
      ON CONFLICT (id) DO UPDATE SET renewed = excluded.renewed, until = excluded.until)",
                     {node_.lease, node_.name, address_.lease, state_version});
  }

  Update keep() {
    cache_.keep();
    node_ = std::move(unconfirmed_->node);
    return std::move(std::exchange(unconfirmed_, std::nullopt)->update);
  }

  /// The answer to the batch, if it has been committed after all.
  std::optional<Update> confirm(const Batch& batch) {
    if (!unconfirmed_) return std::nullopt;
    std::uint64_t last_batch = 0;
    bool holds = false;
    // It waits for the row's lock, and so for the transaction, should that still be going.
    connection_->run(R"(
      UPDATE sched_nodes SET renewed = now(),
        until = CASE WHEN until > now() THEN now() + $2 * interval '1 ms' ELSE until END
      WHERE id = $1 RETURNING batch, NOT ended AND until > now())",
                     {node_.lease, address_.lease}, into(last_batch, holds));
    if (last_batch != unconfirmed_->sequence) {
      cache_.roll_back();
      unconfirmed_.reset();
      return std::nullopt;
    }
    const bool same = unconfirmed_->sequence == batch.sequence;
    Update update = keep();
    listener_.notify();
    if (!same) return std::nullopt;
    if (holds) return update;
    // Its claims were won, but by now their runs count as interrupted and must not start.
    Update expired{.refused = std::move(update.refused), .displaced = std::move(update.displaced), .expired = true};
    for (const Change& change : batch.changes) expired.lost.push_back(change.id);
    return expired;
  }

  const OpenOptions options_;
  const Address address_;
  const std::unique_ptr<runtime::StoreReader> reader_ = open_reader(address_);
  std::optional<ServerSession> connection_;
  Node node_{fmt::format("{}:{}", host_name(), ::getpid()), address_.lease};
  OwnershipCache cache_;
  OutputCap cap_{options_, true};
  std::optional<Unconfirmed> unconfirmed_;
  std::optional<std::uint64_t> joined_at_;
  std::size_t stranded_ = 0;             ///< How many jobs the log last said that no node can run.
  std::atomic<std::int64_t> lease_ = 0;  ///< For the listener's thread.
  NotificationListener listener_{address_, lease_};
};

}  // namespace

std::unique_ptr<runtime::Store> open_store(const Address& address, const OpenOptions& options) {
  return std::make_unique<ClusterStore>(address, options);
}

std::string agree_on_zone(const Address& address, const std::string& own) {
  ServerSession connection(address);
  const std::int64_t version = schema_version(connection);
  // An upgrade stops the older nodes, so it waits until this one's plan has been checked.
  if (version != 0 && version != state_version) return own;
  migrate(connection, OpenOptions{}.warn);
  return propose_zone(connection, {.zone = own}, 0);
}

void end_lease(const Address& address, std::int64_t id) {
  ServerSession connection(address);
  if (schema_version(connection) == state_version) end_leases(connection, id);
}

}  // namespace sched::store::postgres
