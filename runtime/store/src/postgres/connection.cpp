#include "postgres/connection.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <array>
#include <boost/endian/conversion.hpp>
#include <cerrno>
#include <charconv>
#include <system_error>
#include <utility>

#include "postgres/libpq.hpp"

namespace sched::store::postgres {
namespace {

using enum StoreError::Kind;

/// How long the server may be silent. Its own statement timeout is a second less, so that it gives the cause.
constexpr Duration silence = std::chrono::seconds(5);

/// Statements over many rows are also cut to this size.
constexpr std::size_t bytes_per_statement = std::size_t{4} << 20;

/// The numbers by which the server knows types.
constexpr Oid bigint = 20, bytea = 17, bigint_array = 1016, bytea_array = 1001;

Oid type_of(const SqlValue& value) { return value.type == SqlValue::Type::integer ? bigint : bytea; }

void append_number(std::string& bytes, std::uint64_t number, std::size_t width) {
  const std::uint64_t big_endian = boost::endian::native_to_big(number);
  bytes.append(reinterpret_cast<const char*>(&big_endian + 1) - width, width);
}

void append_value(std::string& bytes, const SqlValue& value) {
  if (type_of(value) == bigint) return append_number(bytes, static_cast<std::uint64_t>(value.integer), 8);
  bytes += value.bytes;
}

void append_element(std::string& array, const SqlValue& value) {
  const std::size_t size = type_of(value) == bigint ? 8 : value.bytes.size();
  append_number(array, value.null ? UINT32_MAX : size, 4);
  if (!value.null) append_value(array, value);
}

std::string array_header(Oid type, std::size_t size) {
  std::string header;
  // Dimensions, flags, the elements' type, their number and the first index.
  for (const std::size_t word : std::array<std::size_t, 5>{1, 0, type, size, 1}) append_number(header, word, 4);
  return header;
}

class ResultRow final : public Row {
 public:
  ResultRow(const PGresult* result, int row) : result_(result), row_(row) {}

 private:
  /// A boolean, or an integer of any width.
  std::optional<std::int64_t> integer_at(int column) override {
    const std::string_view bytes = bytes_at(column);
    if (bytes.empty()) return std::nullopt;
    std::uint64_t bits = (static_cast<std::uint8_t>(bytes.front()) & 0x80U) != 0 ? ~std::uint64_t{0} : 0;
    for (const char byte : bytes) bits = (bits << 8U) | static_cast<std::uint8_t>(byte);
    return static_cast<std::int64_t>(bits);
  }
  std::string_view bytes_at(int column) override {
    return {pq().getvalue(result_, row_, column), static_cast<std::size_t>(pq().getlength(result_, row_, column))};
  }

  const PGresult* result_;
  int row_;
};

/// By SQLSTATE: a login, a database, a right, a setting or a table that is wrong stays wrong.
StoreError::Kind kind_of(std::string_view state) {
  for (const std::string_view prefix : {"0A", "22", "28", "3D", "3F", "42", "XX"}) {
    if (state.starts_with(prefix)) return lasting;
  }
  return passing;
}

std::string_view first_line(std::string_view message) { return message.substr(0, message.find('\n')); }

}  // namespace

ServerSession::ServerSession(const Address& address, const std::stop_token& stop)
    : shown_(address.shown), timeout_(silence) {
  try {
    if (stop.stop_possible()) on_stop_.emplace(stop, [&event = stopped_.emplace()] { event.ring(); });
  } catch (const std::system_error&) {
    throw StoreError(passing, "cannot reach the database: no file descriptor is left");
  }
  for (std::size_t tried = 0; !connect(address, tried);) ++tried;
  configure(address);
}

std::string ServerSession::setting(std::string_view keyword) const {
  const std::unique_ptr<PQconninfoOption, decltype(Libpq::conninfoFree)> options(pq().conninfo(connection_.get()),
                                                                                 pq().conninfoFree);
  for (const PQconninfoOption* option = options.get(); option != nullptr && option->keyword != nullptr; ++option) {
    if (option->keyword == keyword && option->val != nullptr) return option->val;
  }
  return {};
}

/// libpq moves on from a host that refuses. It applies `connect_timeout` only in its blocking calls, which a stop could
/// not end, so a host that accepts and then says nothing is passed over here.
bool ServerSession::connect(const Address& address, std::size_t tried) {
  HostOrder& order = *address.host_order;
  std::unique_lock lock(order.mutex);
  std::array<std::string, 3> lists = order.lists;
  lock.unlock();
  // The URL overrides what comes before it. An empty value overrides nothing.
  const std::array<const char*, 10> keys{"fallback_application_name",
                                         "tcp_user_timeout",
                                         "keepalives_idle",
                                         "keepalives_interval",
                                         "client_encoding",
                                         "dbname",
                                         "host",
                                         "hostaddr",
                                         "port"};
  const std::array<const char*, 10> values{
      "sched", "4000", "10", "2", "UTF8", address.url.c_str(), lists[0].c_str(), lists[1].c_str(), lists[2].c_str()};
  connection_ = {pq().connectStartParams(keys.data(), values.data(), 1), pq().finish};
  PGconn* const connection = connection_.get();
  if (pq().status(connection) == CONNECTION_BAD) {
    // Either no host could be tried just now, or a setting is wrong.
    fail_to_connect(pq().pingParams(keys.data(), values.data(), 1) == PQPING_NO_ATTEMPT);
  }
  pq().setNoticeProcessor(connection, [](void*, const char*) {}, nullptr);
  pq().setErrorVerbosity(connection, PQERRORS_VERBOSE);
  lists = {setting("host"), setting("hostaddr"), setting("port")};
  const auto hosts = 1 + std::max(std::ranges::count(lists[0], ','), std::ranges::count(lists[1], ','));
  const bool more = std::cmp_less(tried + 1, hosts);
  const std::string given = setting("connect_timeout");
  int seconds = 0;
  std::from_chars(given.data(), given.data() + given.size(), seconds);
  const Duration usual = more ? std::chrono::seconds(2) : silence;
  const Duration timeout = seconds > 0 ? std::chrono::seconds(std::clamp(seconds, 2, 3600)) : usual;
  for (auto state = PGRES_POLLING_WRITING; state != PGRES_POLLING_OK; state = pq().connectPoll(connection)) {
    if (state == PGRES_POLLING_FAILED) fail_to_connect(false);
    if (wait(state == PGRES_POLLING_READING ? POLLIN : POLLOUT, timeout)) continue;
    if (!more) fail(passing, "the server does not answer");
    for (std::string& list : lists) {
      if (const std::size_t comma = list.find(','); comma != std::string::npos)
        list = list.substr(comma + 1) + ',' + list.substr(0, comma);
    }
    lock.lock();
    order.lists = lists;
    return false;
  }
  pq().setErrorVerbosity(connection, PQERRORS_TERSE);
  pq().setnonblocking(connection, 1);
  return true;
}

void ServerSession::fail_to_connect(bool no_attempt) {
  // libpq has no SQLSTATE for a failed connection, but a verbose message has it: `…: FATAL:  28P01: password …`.
  std::string_view message = pq().errorMessage(connection_.get());
  for (std::size_t at = message.find(":  "); at != std::string_view::npos; at = message.find(":  ", at + 1)) {
    const std::string_view line = first_line(message.substr(at + 3));
    if (line.size() > 7 && line.substr(5, 2) == ": ") fail(kind_of(line), line.substr(7));
  }
  message = first_line(message);
  constexpr std::string_view failed = " failed: ";
  if (const std::size_t at = message.find(failed); at != std::string_view::npos)
    message.remove_prefix(at + failed.size());
  if (pq().connectionNeedsPassword(connection_.get()) != 0) {
    fail(lasting, "the server wants a password: give it in ~/.pgpass, PGPASSWORD or the URL");
  }
  fail(no_attempt ? lasting : passing, message);
}

void ServerSession::configure(const Address& address) {
  // A node that freezes or is cut off in a transaction loses it, and its locks, well within its lease.
  const Duration idle = std::clamp<Duration>(address.lease / 4, std::chrono::seconds(1), std::chrono::seconds(3));
  run(R"(
    SELECT name, set_config('search_path', quote_ident(name), false),
      set_config('statement_timeout', '4000', false), set_config('tcp_user_timeout', '4000', false),
      set_config('idle_in_transaction_session_timeout', $2::text, false), set_config('jit', 'off', false),
      set_config('default_transaction_isolation', 'read committed', false),
      set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)
    FROM coalesce(
      nullif(convert_from($1, 'UTF8'), ''),
      (SELECT (parse_ident(first))[1] FROM btrim(split_part(current_setting('search_path'), ',', 1)) AS first
       WHERE first NOT IN ('', '""', '$user', '"$user"')),
      current_schema(), current_user) AS name)",
      {address.schema, idle}, [&](Row& row) { schema_ = row.text(); });
}

void ServerSession::run(std::string_view sql, SqlValues values, const EachRow& each) { send(sql, {}, values, each); }

void ServerSession::run_rows(std::string_view sql, const std::function<void(const AddRow&)>& rows, SqlValues more,
                             const EachRow& each) {
  std::vector<Encoded> columns;  // Each becomes an array.
  std::size_t count = 0;
  std::size_t bytes = 0;
  const auto flush = [&] {
    for (Encoded& column : columns) {
      column.bytes.insert(0, array_header(column.type, count));
      column.type = column.type == bigint ? bigint_array : bytea_array;
    }
    const std::string listed = "SELECT * FROM unnest(" + placeholders(columns.size()) + ')';
    send(fmt::format(fmt::runtime(sql), fmt::arg("rows", listed), fmt::arg("any", "= ANY($1)")),
         std::exchange(columns, {}), more, each);
    count = bytes = 0;
  };
  rows([&](SqlValues row) {
    columns.resize(row.size());
    for (auto column = columns.begin(); const SqlValue& value : row) {
      column->type = type_of(value);
      append_element(column++->bytes, value);
      bytes += value.bytes.size();
    }
    if (++count == rows_per_statement || bytes >= bytes_per_statement) flush();
  });
  if (count > 0) flush();
}

void ServerSession::snapshot(const std::function<void()>& read) try {
  script("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = '1 min'");
  read();
  script("COMMIT");
} catch (...) {
  failed_ = true;
  throw;
}

void ServerSession::slow_transaction(const std::function<void()>& work) {
  script(R"(BEGIN; SET LOCAL statement_timeout = '10 min'; SET LOCAL lock_timeout = '4 s';
            SET LOCAL idle_in_transaction_session_timeout = '1 min')");
  timeout_ = std::chrono::minutes(10);
  work();
  script("COMMIT");
  timeout_ = silence;
}

bool ServerSession::try_lock_counts() {
  return number("SELECT pg_try_advisory_xact_lock('sched_counts'::regclass::bigint)") != 0;
}

void ServerSession::script(const std::string& sql) { finish(pq().sendQuery(connection_.get(), sql.c_str()), {}); }

/// Not prepared: the best plan depends on the size of the arrays, and planning is cheap beside a batch.
void ServerSession::send(std::string_view sql, std::vector<Encoded> values, SqlValues more, const EachRow& each) {
  for (const SqlValue& value : more)
    append_value(values.emplace_back(Encoded{type_of(value), value.null}).bytes, value);
  std::vector<Oid> types;
  std::vector<const char*> data;
  std::vector<int> lengths;
  for (const auto& [type, null, bytes] : values) {
    types.push_back(type);
    data.push_back(null ? nullptr : bytes.data());
    lengths.push_back(static_cast<int>(bytes.size()));
  }
  const std::vector<int> binary(values.size(), 1);
  finish(pq().sendQueryParams(connection_.get(), std::string(sql).c_str(), static_cast<int>(values.size()),
                              types.data(), data.data(), lengths.data(), binary.data(), 1),
         each);
}

void ServerSession::finish(int sent, const EachRow& each) {
  PGconn* const connection = connection_.get();
  // Until the last result is in, so that an exception from `each` also ends the connection's use.
  failed_ = true;
  bool connected = sent != 0;
  for (Duration silent{};;) {
    const int unsent = connected ? pq().flush(connection) : -1;
    if (unsent < 0) fail(passing, "the connection was lost");
    if (unsent > 0 || pq().isBusy(connection) != 0) {
      // libpq can leave the end of a TLS record of over 8 KiB unread, where poll does not see it.
      constexpr Duration slice{50};
      silent = wait(unsent > 0 ? POLLIN | POLLOUT : POLLIN, slice) ? Duration{} : silent + slice;
      if (silent >= timeout_) fail(passing, "the server does not answer");
      connected = pq().consumeInput(connection) != 0;
      continue;
    }
    const std::unique_ptr<PGresult, decltype(Libpq::clear)> result(pq().getResult(connection), pq().clear);
    if (!result) break;
    if (pq().resultStatus(result.get()) == PGRES_FATAL_ERROR) {
      const char* const state = pq().resultErrorField(result.get(), PG_DIAG_SQLSTATE);
      const char* const cause = pq().resultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
      if (state == nullptr || cause == nullptr) fail(passing, "the connection was lost");
      fail(kind_of(state), cause);
    }
    for (int index = 0; each && index < pq().ntuples(result.get()); ++index) {
      ResultRow row(result.get(), index);
      each(row);
    }
  }
  failed_ = false;
}

std::vector<std::string> ServerSession::notifications(Duration timeout) {
  std::vector<std::string> found;
  for (bool waited = false;; waited = true) {
    if (!usable()) fail(passing, "the connection was lost");
    while (PGnotify* const next = pq().notifies(connection_.get())) {
      const std::unique_ptr<PGnotify, decltype(Libpq::freemem)> owner(next, pq().freemem);
      found.emplace_back(next->extra);
    }
    if (waited || !found.empty() || !wait(POLLIN, timeout)) return found;
  }
}

bool ServerSession::usable() {
  // A server that shuts down says so and then closes, which takes two reads to see.
  return !failed_ && pq().consumeInput(connection_.get()) != 0 && pq().consumeInput(connection_.get()) != 0;
}

bool ServerSession::wait(short events, Duration timeout) {
  std::array<pollfd, 2> watched{
      {{pq().socket(connection_.get()), events, 0}, {stopped_ ? stopped_->descriptor() : -1, POLLIN, 0}}};
  int ready = 0;
  do {
    ready = ::poll(watched.data(), watched.size(), static_cast<int>(timeout.count()));
  } while (ready < 0 && errno == EINTR);
  if (watched[1].revents != 0) fail(passing, "the scheduler is stopping");
  return ready > 0;
}

void ServerSession::fail(StoreError::Kind kind, std::string_view cause) {
  failed_ = true;
  throw StoreError(kind, fmt::format("cannot use {}: {}", shown_, cause));
}

}  // namespace sched::store::postgres
