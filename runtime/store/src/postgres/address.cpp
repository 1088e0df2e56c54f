#include "postgres/address.hpp"

#include <fmt/format.h>

#include <memory>

#include "postgres/libpq.hpp"
#include "sched/os/url.hpp"
#include "sched/runtime/store.hpp"
#include "sched/text/lines.hpp"

namespace sched::store::postgres {
namespace {

/// Empty if libpq can read the URL.
std::string libpq_objection(const std::string& url) {
  char* text = nullptr;
  const std::unique_ptr<PQconninfoOption, decltype(Libpq::conninfoFree)> options(pq().conninfoParse(url.c_str(), &text),
                                                                                 pq().conninfoFree);
  const std::unique_ptr<char, decltype(Libpq::freemem)> owner(text, pq().freemem);
  const std::string message = text == nullptr ? "" : text;
  return message.substr(0, message.find_last_not_of('\n') + 1);
}

}  // namespace

Address::Address(const std::string& location) : shown(without_password(location)) {
  const auto refuse = [&](std::string_view cause) {
    throw runtime::StoreError(runtime::StoreError::Kind::lasting, fmt::format("bad URL {}: {}", shown, cause));
  };
  DatabaseUrl parts(location);
  if (parts.muddled()) refuse("its port is not a number, or it has a password that is not percent-encoded");
  if (parts.user.find_first_of("@/") != std::string_view::npos ||
      parts.password.find_first_of("@/") != std::string_view::npos) {
    refuse("in a user, a password or a database's name, write @ as %40 and / as %2F");
  }

  schema = parts.take("schema");
  if (schema.size() > 63 || schema.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos)
    refuse("a schema's name is up to 63 of a-z, 0-9, _ and -");
  if (const std::string_view text = parts.take("lease"); !text.empty()) {
    const unsigned seconds = number_up_to(text, 3600).value_or(0);
    if (seconds < 2) refuse("lease is a number of seconds, from 2 to 3600");
    lease = std::chrono::seconds(seconds);
  }
  url = parts.text();
  if (libpq_objection(url).empty()) return;

  // libpq quotes what it cannot read, so it is asked again about the text that may be shown.
  DatabaseUrl safe(shown);
  safe.take("schema");
  safe.take("lease");
  const std::string objection = libpq_objection(safe.text());
  refuse(objection.empty() ? "a password needs percent-encoding (% as %25, & as %26), or a parameter has no value"
                           : objection);
}

}  // namespace sched::store::postgres
