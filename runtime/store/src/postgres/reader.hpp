// Reads a plan's schema, and writes letters to its nodes.
#pragma once

#include "postgres/connection.hpp"
#include "sql/reader.hpp"

namespace sched::store::postgres {

class ClusterArchive final : public SqlArchive {
 public:
  explicit ClusterArchive(Address address) : address_(std::move(address)) {}

  [[nodiscard]] bool shared() const override { return true; }
  std::vector<runtime::NodeStatus> nodes() override;
  runtime::CommandResult post(const runtime::Command& order, const std::stop_token& stop) override;

 private:
  std::unique_ptr<Session> connect() override;
  bool deserted(Session& session) override;

  const Address address_;
};

}  // namespace sched::store::postgres
