// A connection to PostgreSQL on which no call waits for more than a few seconds.
#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "postgres/address.hpp"
#include "sched/os/event_fd.hpp"
#include "sql/query.hpp"

struct pg_conn;

namespace sched::store::postgres {

/// Statements over many rows are cut to this many, so that none takes long.
inline constexpr std::size_t rows_per_statement = 5000;

/// Every parameter is a bigint, a bytea or an array of either, so that no byte of text can be refused.
/// After any error the connection is of no more use.
class ServerSession final : public Session {
 public:
  /// A stop request ends any wait with a StoreError.
  explicit ServerSession(const Address& address, const std::stop_token& stop = {});

  void run(std::string_view sql, SqlValues values = {}, const EachRow& each = {}) override;
  void run_rows(std::string_view sql, const std::function<void(const AddRow&)>& rows, SqlValues more = {},
                const EachRow& each = {}) override;
  void script(const std::string& sql) override;
  void snapshot(const std::function<void()>& read) override;
  bool try_lock_counts() override;
  /// Commits what `work` does, which may take as long as a migration of large tables does.
  void slow_transaction(const std::function<void()>& work);

  /// Their payloads. Returns early, with some, if any arrive.
  std::vector<std::string> notifications(Duration timeout);
  /// False once it has failed, or if the server has closed it since it was last used.
  [[nodiscard]] bool usable() override;

  /// The plan's schema, which is the connection's whole search path. It may not exist yet.
  [[nodiscard]] const std::string& schema() const { return schema_; }
  [[nodiscard]] const std::string& shown() const { return shown_; }

 private:
  /// A parameter in the server's binary form.
  struct Encoded {
    unsigned type = 0;
    bool null = false;
    std::string bytes;
  };

  /// False if a host did not answer and there is another to try, beside the `tried` that have been.
  bool connect(const Address& address, std::size_t tried);
  [[nodiscard]] std::string setting(std::string_view keyword) const;
  void configure(const Address& address);
  void send(std::string_view sql, std::vector<Encoded> values, SqlValues more, const EachRow& each);
  void finish(int sent, const EachRow& each);
  bool wait(short events, Duration timeout);
  [[noreturn]] void fail(StoreError::Kind kind, std::string_view cause);
  [[noreturn]] void fail_to_connect(bool no_attempt);

  std::string shown_;
  std::string schema_;
  std::optional<EventFd> stopped_;  ///< Becomes readable on a stop request.
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_{nullptr, nullptr};
  Duration timeout_;
  bool failed_ = false;
};

}  // namespace sched::store::postgres
