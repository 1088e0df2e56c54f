#include "http/message.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "http/libcurl.hpp"
#include "params_json.hpp"
#include "sched/json/json.hpp"

namespace sched::functions {
namespace {

using CurlText = std::unique_ptr<char, decltype(Libcurl::free)>;

class Url {
 public:
  /// Spaces and accents in the path and query are escaped; escapes that are there stay. `role` starts an error.
  Url(const std::string& text, const std::string& role) {
    const unsigned flags = CURLU_URLENCODE | CURLU_ALLOW_SPACE | CURLU_NON_SUPPORT_SCHEME;
    const bool whole = text.find('\0') == std::string::npos;
    const CURLUcode code =
        whole ? curl().url_set(url_.get(), CURLUPART_URL, text.c_str(), flags) : CURLUE_MALFORMED_INPUT;
    if (code != CURLUE_OK && code != CURLUE_BAD_SCHEME) {
      throw std::runtime_error(role + " is not valid: " + curl().url_strerror(code));
    }
    if (const std::string scheme = get(CURLUPART_SCHEME); scheme != "http" && scheme != "https") {
      throw std::runtime_error(role + " is neither http nor https");
    }
  }

  /// Empty if it has no such part.
  [[nodiscard]] std::string get(CURLUPart part, unsigned flags = 0) const {
    char* text = nullptr;
    curl().url_get(url_.get(), part, &text, flags);
    const CurlText owned{text, curl().free};
    return text != nullptr ? text : "";
  }

  void set(CURLUPart part, const std::string& text) {
    if (const CURLUcode code = curl().url_set(url_.get(), part, text.c_str(), 0); code != CURLUE_OK) {
      throw std::runtime_error(std::string{"the URL is not valid: "} + curl().url_strerror(code));
    }
  }

  [[nodiscard]] std::string origin() const {
    return get(CURLUPART_SCHEME) + "://" + lower_case(get(CURLUPART_HOST)) + ":" +
           get(CURLUPART_PORT, CURLU_DEFAULT_PORT);
  }

  /// Whether `other` is on this URL's host, under https where this one is under http.
  [[nodiscard]] bool is_upgraded_by(const Url& other) const {
    return get(CURLUPART_SCHEME) == "http" && other.get(CURLUPART_SCHEME) == "https" &&
           lower_case(get(CURLUPART_HOST)) == lower_case(other.get(CURLUPART_HOST));
  }

  [[nodiscard]] std::string target() const { return get(CURLUPART_PATH) + "?" + get(CURLUPART_QUERY); }

 private:
  std::unique_ptr<CURLU, decltype(Libcurl::url_cleanup)> url_{curl().url(), curl().url_cleanup};
};

std::string escape_query(const std::string& text) {
  const CurlText escaped{curl().easy_escape(nullptr, text.c_str(), static_cast<int>(text.size())), curl().free};
  if (!escaped) throw std::runtime_error("a param is too long for a URL");
  return escaped.get();
}

/// An `on-success` or `on-failure` request is told only this: the job's params may be meant for another party.
runtime::Params hook_params(const runtime::RunRequest& request) {
  return {
      {"job", {request.job}}, {"due", {request.due_text()}}, {"outcome", {std::string{request.hook->outcome_word()}}}};
}

/// The grammar has checked the name, which is always a literal.
std::string header_line(const std::string& name, const std::string& value) {
  if (value.find_first_of(std::string_view{"\r\n\0", 3}) != std::string::npos) {
    throw std::runtime_error("the value of the header " + name + " holds a line break or a NUL byte");
  }
  // To libcurl, `Name:` means to leave the header out and `Name;` to send it empty.
  return value.find_first_not_of(" \t") == std::string::npos ? name + ";" : name + ": " + value;
}

/// Throws std::runtime_error unless a post, put or delete may be repeated at `to`.
void check_resend(long status, const Url& from, const Url& to) {
  const bool upgraded = from.is_upgraded_by(to);
  const bool same_host = upgraded || to.origin() == from.origin();
  const bool keeps_method = status == 307 || status == 308;
  if ((keeps_method && same_host) || (upgraded && to.target() == from.target())) return;
  throw std::runtime_error(fmt::format("HTTP {}: the redirect is not followed, since {}", status,
                                       keeps_method ? "it would send the request to another host, port or scheme"
                                                    : "only 307 and 308 ask for the request to be sent again"));
}

}  // namespace

bool is_header(std::string_view line, std::string_view name) {
  return same_name(line.substr(0, line.find_first_of(":;")), name);
}

Message::Message(const runtime::Step& step, const ast::HttpRequest& syntax)
    : method(syntax.method), url(step.resolve(syntax.url).text), keeps_reply(step.is_named()) {
  // A function that makes a request of its own gives all that is to be sent.
  runtime::Params params;
  if (std::holds_alternative<ast::HttpRequest>(step.syntax().value)) {
    params = step.request().hook ? hook_params(step.request()) : step.params();
  }
  if (!syntax.body && (syntax.method == ast::Method::post || syntax.method == ast::Method::put)) {
    body = json_object(params);
  } else {
    if (syntax.body) body = step.resolve(*syntax.body).text;
    query = std::move(params);
    std::erase_if(query, [](const runtime::Param& param) { return param.value.implicit; });
  }
  if (body) {
    const bool structured = body->find_first_of("{[") != std::string::npos && is_json(*body);
    content_type = structured ? "application/json" : "text/plain; charset=utf-8";
  }
  for (const ast::Header& header : syntax.headers) {
    headers.push_back(header_line(header.name, step.resolve(header.value).text));
  }
  if (const auto file = runtime::find_variable(step.request().variables, "SSL_CERT_FILE"); file && !file->empty()) {
    certificates = step.request().scope().folder / *file;
    account = step.request().account;
  }
}

void complete_url(Message& message) {
  message.url = Url{message.url, "the URL"}.get(CURLUPART_URL);
  message.url.resize(std::min(message.url.find('#'), message.url.size()));
  for (const auto& [name, value] : std::exchange(message.query, {})) {
    message.url += message.url.find('?') == std::string::npos ? '?' : '&';
    message.url.append(escape_query(name)).append("=").append(escape_query(value.text));
  }
}

void redirect_message(Message& message, long status, const std::string& location) {
  const Url from{message.url, "the URL"};
  Url to{location, "the target of a redirect"};
  if (status == 303) {
    message.method = ast::Method::get;
    message.body.reset();
    std::erase_if(message.headers, [](std::string_view line) {
      return is_header(line, "Content-Type") || is_header(line, "Content-Length") ||
             is_header(line, "Content-Encoding");
    });
  } else if (message.method != ast::Method::get) {
    check_resend(status, from, to);
    message.accepted = false;
  }
  if (to.origin() != from.origin()) {
    message.headers.clear();
  } else if (to.get(CURLUPART_USER).empty()) {
    for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD}) {
      if (const std::string text = from.get(part); !text.empty()) to.set(part, text);
    }
  }
  message.url = to.get(CURLUPART_URL);
}

}  // namespace sched::functions
