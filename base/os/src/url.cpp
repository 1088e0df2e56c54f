#include "sched/os/url.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

namespace sched {

DatabaseUrl::DatabaseUrl(std::string_view text) {
  constexpr std::size_t none = std::string_view::npos;
  scheme = text.substr(0, text.find("://") + 3);
  text.remove_prefix(scheme.size());
  // A password may have been typed with no encoding, so it runs to the last `@` that is not in a parameter's value.
  const std::size_t values = text.find('=', text.find('?', text.find('/')));
  if (const std::size_t at = text.rfind('@', values); at != none) {
    user = text.substr(0, std::min(at, text.find(':')));
    password = text.substr(user.size(), at - user.size());
    text.remove_prefix(at);
  }
  place = text.substr(0, text.find('?'));
  for (text.remove_prefix(place.size()); !text.empty(); text.remove_prefix(parameters.back().size())) {
    text.remove_prefix(1);
    parameters.push_back(text.substr(0, text.find('&')));
  }
}

bool DatabaseUrl::muddled() const {
  // libpq reads `host?password=a@b` as a user and a host, and `me:a/b?c=d@host` as a host and a port.
  if (user.find('?') != std::string_view::npos || password.find("password=") != std::string_view::npos) return true;
  const std::string_view hosts = place.substr(0, place.find('/'));
  const std::size_t colon = hosts.find_last_of(":,]");
  return colon != std::string_view::npos && hosts[colon] == ':' &&
         hosts.find_first_not_of("0123456789", colon + 1) != std::string_view::npos;
}

std::string DatabaseUrl::text() const {
  return fmt::format("{}{}{}{}{}{}", scheme, user, password, place, parameters.empty() ? "" : "?",
                     fmt::join(parameters, "&"));
}

std::string_view DatabaseUrl::take(std::string_view name) {
  std::string_view value;
  std::erase_if(parameters, [&](std::string_view parameter) {
    if (!parameter.starts_with(name) || !parameter.substr(name.size()).starts_with('=')) return false;
    value = parameter.substr(name.size() + 1);
    return true;
  });
  return value;
}

bool is_url(std::string_view location) {
  const std::size_t end = location.find("://");
  return end != std::string_view::npos && end != 0 && location.find('/') == end + 1;
}

std::string without_password(std::string_view location) {
  if (!is_url(location)) return std::string(location);
  DatabaseUrl url(location);
  if (url.muddled()) return std::string(url.scheme);
  url.password = {};
  // What follows a password and has no `=` is the rest of it, typed with a bare `&`.
  std::erase_if(url.parameters, [](std::string_view parameter) {
    const std::string name{parameter.substr(0, parameter.find('='))};
    const auto holds = [&name](const char* part) { return strcasestr(name.c_str(), part) != nullptr; };
    return name.size() == parameter.size() || holds("password") || holds("secret") || holds("_key") || holds("%");
  });
  return url.text();
}

}  // namespace sched
