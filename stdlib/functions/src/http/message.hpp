// What an HTTP step sends, and what becomes of it at a redirect. No error here repeats any part of it.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "sched/runtime/registry.hpp"

namespace sched::functions {

struct Message {
  /// On the reactor: unlike the functions below, it needs no libcurl. Throws std::runtime_error for a bad header.
  Message(const runtime::Step& step, const ast::HttpRequest& syntax);

  ast::Method method = ast::Method::get;
  std::string url;
  runtime::Params query;  ///< Until `complete_url` adds it to the URL.
  std::optional<std::string> body;
  std::string content_type;                ///< Of the body, unless a header gives another.
  std::vector<std::string> headers;        ///< The plan's, as lines for CURLOPT_HTTPHEADER.
  std::string certificates;                ///< The file of those to trust. Empty for the system's.
  std::shared_ptr<const Account> account;  ///< If it is set, it must be able to read that file.
  bool keeps_reply = false;                ///< Its step is named.
  /// Set once a server may have acted on a post, put or delete, which must then never be sent again. Shared with the
  /// reactor, which needs it at a timeout.
  std::atomic<bool> accepted = false;
};

/// Escapes the URL as it was typed, and adds the query. Throws std::runtime_error for a bad URL.
void complete_url(Message& message);

/// A get follows any redirect. The other methods become a get on 303, and are sent again only on 307 or 308 within
/// their host, or to the same URL under https. Headers and the URL's user go along only within one scheme, host and
/// port. Throws std::runtime_error for a redirect that is not followed.
void redirect_message(Message& message, long status, const std::string& location);

/// Whether a line of `Message::headers` has this name.
[[nodiscard]] bool is_header(std::string_view line, std::string_view name);

}  // namespace sched::functions
