// The one file that includes cpp-httplib: who is let in, and what each path gives.
#include "sched/control/page.hpp"

#include <fmt/format.h>
#include <httplib.h>
#include <netinet/tcp.h>

#include <algorithm>

#include "embedded/page_assets.hpp"
#include "endpoint.hpp"
#include "handlers.hpp"
#include "socket_server.hpp"
#include "token.hpp"

namespace sched::control {
namespace {

constexpr std::size_t most_head_bytes = std::size_t{128} << 10;

constexpr std::string_view api_folder = "/api/";

/// `/api`, or `/api/NAME` with a name that a request could have.
bool is_api_path(std::string_view path) {
  if (!path.starts_with(api_folder)) return path == "/api";
  path.remove_prefix(api_folder.size());
  const auto is_of_name = [](char c) { return (c >= 'a' && c <= 'z') || c == '-'; };
  return !path.empty() && path.size() <= 32 && std::ranges::all_of(path, is_of_name);
}

/// The lines of a reply as one object: the closing line's members, and `items`.
std::string as_one_object(std::string lines) {
  const std::size_t closing = lines.rfind('\n', lines.size() - 2) + 1;
  const std::string members = lines.substr(closing, lines.size() - closing - 2);
  lines.resize(std::max<std::size_t>(closing, 1) - 1);
  std::ranges::replace(lines, '\n', ',');
  return fmt::format("{},\"items\":[{}]}}\n", members, lines);
}

const char* media_type(std::string_view file) {
  if (file.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (file.ends_with(".css")) return "text/css; charset=utf-8";
  return file.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

const embedded::File* find_asset(std::string_view name) {
  const auto* file = std::ranges::find(embedded::page_assets, name, &embedded::File::name);
  return file == embedded::page_assets.end() ? nullptr : file;
}

void send_asset(httplib::Response& response, const embedded::File& file) {
  response.set_content(std::string{file.content}, media_type(file.name));
}

/// The page's own files hold nothing of the scheduler's, so they need no token.
const embedded::File* asset_at(std::string_view path) {
  constexpr std::string_view folder = "/assets/";
  return path.starts_with(folder) && !path.ends_with(".html") ? find_asset(path.substr(folder.size())) : nullptr;
}

/// A page for a browser, and a reply of one closing line for a program. `cause` holds nothing from the request.
void refuse(const httplib::Request& request, httplib::Response& response, int code, const std::string& cause) {
  response.status = code;
  // The page itself asks for a token, unless the browser has kept a key.
  if (request.path == "/" && request.method == "GET") return send_asset(response, *find_asset("index.html"));
  if (request.get_header_value("Accept").find("text/html") != std::string::npos) {
    const std::string_view blank = "{cause}";
    send_asset(response, *find_asset("refusal.html"));
    response.body.replace(response.body.find(blank), blank.size(), cause);
    return;
  }
  response.set_content(Closing{static_cast<int>(Status::refused), cause}.line(), "application/json");
}

/// Older releases of cpp-httplib match `Range`, before any handler is asked, with a std::regex that takes stack for
/// each character: more than a thread may have.
void hide_range_headers(std::string& request) {
  constexpr std::string_view range = "\nRange:";
  const std::size_t head = request.find("\n\r\n");
  for (std::size_t at = request.find('\n'); at < head; at = request.find('\n', at + 1)) {
    if (same_name(std::string_view{request}.substr(at, range.size()), range)) request[at + 1] = 'X';
  }
}

/// A response's body would otherwise wait until its head is acknowledged, which on a kept connection takes 40 ms.
bool send_at_once(const Descriptor& socket) {
  const int on = 1;
  setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return true;
}

/// Releases of cpp-httplib differ in which of these members they declare, so none can say `override`.
// NOLINTBEGIN(modernize-use-override)
class HttpStream final : public httplib::Stream {
 public:
  explicit HttpStream(Client& client) : client_{client} { hide_range_headers(client.input); }

  ssize_t read(char* into, std::size_t most) {
    if (taken_ == client_.input.size() && !client_.receive()) return -1;
    const std::size_t size = client_.input.copy(into, most, taken_);
    taken_ += size;
    return static_cast<ssize_t>(size);
  }
  ssize_t write(const char* bytes, std::size_t size) {
    return client_.send({bytes, size}) ? static_cast<ssize_t>(size) : -1;
  }
  /// Leaves the client's input at its next request.
  void end_request() { client_.input.erase(0, taken_); }
  [[nodiscard]] bool is_readable() const { return true; }
  [[nodiscard]] bool is_writable() const { return true; }
  [[nodiscard]] bool wait_readable() const { return true; }
  [[nodiscard]] bool wait_writable() const { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  [[nodiscard]] socket_t socket() const { return 0; }
  [[nodiscard]] time_t duration() const { return 0; }

 private:
  Client& client_;
  std::size_t taken_ = 0;
};
// NOLINTEND(modernize-use-override)

/// The client that this thread answers: cpp-httplib passes its handlers nothing of the kind.
thread_local Client* current_client = nullptr;
thread_local Access current_access = Access::read;
thread_local bool keeps_connection = false;

}  // namespace

class Page::Server : httplib::Server {
 public:
  Server(Service& service, std::string_view endpoint, const PageTokens& tokens)
      : view_{service.view()},
        endpoint_{endpoint},
        tokens_{tokens, page::key_file(service.identity(), endpoint_.authority())} {
    set_default_headers({
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
         "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
        {"Referrer-Policy", "no-referrer"},
        {"X-Content-Type-Options", "nosniff"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Cache-Control", "no-store"},
    });
    set_payload_max_length(most_request_bytes);
    // This runs before a body is read. Only a request for /api is left to the library, which then reads it.
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      const bool handled = !admit(request, response) || !wants_api(request, response);
      // A body that is left unread would be taken for the next request.
      const bool has_body = request.has_header("Content-Length") || request.has_header("Transfer-Encoding");
      if (handled && (has_body || response.status >= 400)) response.set_header("Connection", "close");
      return handled ? HandlerResponse::Handled : HandlerResponse::Unhandled;
    });
    set_post_routing_handler([](const httplib::Request& /*request*/, httplib::Response& response) {
      // The library's own refusals have no body, and may leave the request's unread.
      keeps_connection = response.get_header_value("Connection") != "close" && !response.body.empty();
      response.headers.erase("Keep-Alive");  // It tells of the library's limits.
      if (!keeps_connection && !response.has_header("Connection")) response.set_header("Connection", "close");
    });
    Post("/api.*", [this](const httplib::Request& request, httplib::Response& response) { api(request, response); });
    // The library's own sockets would poll while idle, and would let eight slow clients shut out all others.
    sockets_.emplace(std::span{&endpoint_.socket(), 1},
                     Protocol{.delimiter = "\n\r\n",
                              .most_bytes = most_head_bytes,
                              .more_if_trusted = most_request_bytes,
                              .send_timeout = std::chrono::seconds{60},
                              .most_clients = 128,
                              .admits = send_at_once,
                              .answer = [this](Client& client) { return serve(*this, client); }});
  }

  [[nodiscard]] std::string address(Access access) const {
    const std::string& token = tokens_.shown(access);
    return token.empty() ? "" : fmt::format("http://{}/?token={}", endpoint_.authority(), token);
  }

 private:
  /// A template, since `process_request` has gained parameters over the releases.
  template <class Self>
  static bool serve(Self& self, Client& client) {
    current_client = &client;
    keeps_connection = false;
    HttpStream stream{client};
    bool closed = false;
    const auto simplify = [](httplib::Request& request) {
      request.headers.erase("Content-Type");     // A body is JSON, even if curl calls it a form.
      request.headers.erase("Accept-Encoding");  // The library's Brotli takes longer than the bytes that it saves.
    };
    bool sent = false;
    if constexpr (requires { self.process_request(stream, false, closed, simplify); }) {
      sent = self.process_request(stream, false, closed, simplify);
    } else {
      sent = self.process_request(stream, "", 0, "", 0, false, closed, simplify);
    }
    stream.end_request();
    return sent && !closed && keeps_connection;
  }

  [[nodiscard]] std::optional<Access> access_of(const httplib::Request& request) const {
    const std::string authorization = request.get_header_value("Authorization");
    const std::string_view bearer = "Bearer ";
    const bool borne = same_name(authorization.substr(0, bearer.size()), bearer);
    return std::max(tokens_.access_of(request.get_param_value("token")),
                    tokens_.access_of(borne ? authorization.substr(bearer.size()) : ""));
  }

  bool admit(const httplib::Request& request, httplib::Response& response) const {
    if (asset_at(request.path) != nullptr) return true;
    const std::string host = request.get_header_value("Host");
    const std::string origin = request.get_header_value("Origin");
    // A page that reaches this address under a name of its own has no token.
    const std::optional<Access> access = access_of(request);
    if (request.get_header_value_count("Host") > 1 || !(access || endpoint_.answers_to(host))) {
      refuse(request, response, 403, "the Host header does not name this machine");
    } else if (request.has_header("Origin") && origin != "http://" + host && origin != "https://" + host) {
      refuse(request, response, 403, "the request comes from another site");
    } else if (!access) {
      response.set_header("WWW-Authenticate", "Bearer");
      refuse(request, response, 401, "the token is missing or wrong: open the address that 'sched page' prints");
    } else {
      current_client->trusted = true;
      current_access = *access;
      return true;
    }
    return false;
  }

  /// If not, gives the response.
  bool wants_api(const httplib::Request& request, httplib::Response& response) const {
    const bool api = is_api_path(request.path);
    if (api ? request.method != "POST" : request.method != "GET" && request.method != "HEAD") {
      response.set_header("Allow", api ? "POST" : "GET, HEAD");
      refuse(request, response, 405, api ? "send the request by POST" : "only /api takes anything but GET");
    } else if (request.path == "/openapi.json") {
      response.set_content(openapi_description(), "application/json");
    } else if (!api) {
      get(request, response);
    } else if (!request.has_header("Content-Length") || request.has_header("Transfer-Encoding") ||
               request.has_header("Content-Encoding")) {
      refuse(request, response, 411, "the body needs a Content-Length and no encoding");
    } else if (std::strtoull(request.get_header_value("Content-Length").c_str(), nullptr, 10) > most_request_bytes) {
      refuse(request, response, 413, fmt::format("a request's body can be {} MiB at most", most_request_bytes >> 20U));
    } else {
      return true;
    }
    return false;
  }

  void get(const httplib::Request& request, httplib::Response& response) const {
    const std::string& path = request.path;
    if (path == "/metrics") {
      response.set_content(page::metrics(view_), "text/plain; version=0.0.4; charset=utf-8");
    } else if (path == "/key") {
      JsonLine json;
      json.text("key", tokens_.lend_key(current_access)).boolean("reads_only", current_access == Access::read);
      response.set_content(json.line(), "application/json");
    } else if (const auto* file = path == "/" ? find_asset("index.html") : asset_at(path)) {
      send_asset(response, *file);
    } else {
      refuse(request, response, 404, "there is no such page");
    }
  }

  void api(const httplib::Request& request, httplib::Response& response) const {
    std::string& lines = response.body;
    const Sink keep = [&lines](std::string_view piece) {
      lines += piece;
      return !current_client->stop.stop_requested();
    };
    const std::string name = request.path.substr(std::min(request.path.size(), api_folder.size()));
    const auto [status, fault] =
        dispatch(view_, {current_access, current_client->stop.get_token(), name}, request.body, keep);
    response.status = status == Status::done ? 200 : status == Status::refused ? 400 : 409;
    if (fault == Dispatched::Fault::forbidden) response.status = 403;
    if (fault == Dispatched::Fault::unknown && !name.empty()) response.status = 404;
    if (!name.empty()) lines = as_one_object(std::move(lines));
    const bool one_object = !name.empty() || response.status == 403;
    response.set_header("Content-Type", one_object ? "application/json" : "application/x-ndjson");
  }

  SchedulerView& view_;
  page::Endpoint endpoint_;
  page::Tokens tokens_;
  std::optional<SocketServer> sockets_;  ///< Last, so that its threads end first.
};

Page::Page(Service& service, std::string_view endpoint, const PageTokens& tokens)
    : server_{std::make_unique<Server>(service, endpoint, tokens)},
      addresses_{server_->address(Access::steer), server_->address(Access::read)} {}

Page::~Page() = default;

}  // namespace sched::control
