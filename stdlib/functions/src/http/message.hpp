// What an HTTP step sends, and what becomes of it at a redirect. No error here repeats any part of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sched/runtime/registry.hpp"

namespace sched::functions {

struct Message {
  ast::Method method = ast::Method::get;
  std::string url;
  runtime::Params query;  ///< Until `complete_url` adds it to the URL.
  std::optional<std::string> body;
  std::string content_type;          ///< Of the body, unless a header gives another.
  std::vector<std::string> headers;  ///< The plan's, as lines for CURLOPT_HTTPHEADER.
  std::string certificates;          ///< The file of those to trust. Empty for the system's.
};

/// On the reactor: unlike the two below, it needs no libcurl. Throws std::runtime_error for a bad header.
[[nodiscard]] Message compose_message(const runtime::Step& step);

/// Escapes the URL as it was typed, and adds the query. Throws std::runtime_error for a bad URL.
void complete_url(Message& message);

/// Keeps the method and body. Headers and the URL's user go along only within one scheme, host and port.
/// Throws std::runtime_error unless `location` is an HTTP(S) URL.
void redirect_message(Message& message, const std::string& location);

}  // namespace sched::functions
