// Reads a plan's schema, and forwards commands to its nodes.
#pragma once

#include "postgres/connection.hpp"
#include "sql/reader.hpp"

namespace sched::store::postgres {

/// As StoreReader::stranded_jobs.
[[nodiscard]] std::vector<std::string> select_stranded(Session& session);

class ClusterReader final : public SqlReader {
 public:
  explicit ClusterReader(Address address) : address_(std::move(address)) {}

  [[nodiscard]] bool shared() const override { return true; }
  std::vector<runtime::NodeStatus> nodes() override;
  std::vector<runtime::PoolLoad> pools() override;
  std::vector<std::string> stranded_jobs() override;
  runtime::CommandResult post(const runtime::Command& command, const std::stop_token& stop) override;
  std::vector<runtime::CommandResult> post_all(std::span<const runtime::Command> commands,
                                               const std::stop_token& stop) override;

 private:
  std::unique_ptr<Session> connect() override;
  std::int64_t version_of(Session& session) override;
  bool scheduler_up(Session& session) override;
  [[nodiscard]] std::string_view ordered_key() const override { return "substr(key, 1, 2000)"; }

  const Address address_;
};

}  // namespace sched::store::postgres
