#include "sched/control/client.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <vector>

namespace sched::control {
namespace {

[[noreturn]] void fail_socket(std::string_view action, const std::filesystem::path& path) {
  const int cause = errno;
  throw std::system_error{cause, std::generic_category(), fmt::format("cannot {} {}", action, path.string())};
}

/// An address holds about 100 bytes, so a longer path is reached through a descriptor of its folder.
class Address {
 public:
  explicit Address(const std::filesystem::path& path) {
    std::string name = path;
    if (name.size() >= sizeof address_.sun_path) {
      folder_ = Descriptor{open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)};
      name = fmt::format("/proc/self/fd/{}/{}", folder_.get(), path.filename().string());
    }
    name.copy(address_.sun_path, sizeof address_.sun_path - 1);
  }
  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }

 private:
  Descriptor folder_;
  sockaddr_un address_{.sun_family = AF_UNIX};
};

JsonLine report_json(const Report& report) {
  JsonLine json;
  json.text("severity", severity_word(report.severity)).text("file", report.file);
  json.number("line", report.line).number("column", report.column);
  json.number("width", report.width).number("indent", report.indent);
  return json.text("source_line", report.source_line).text("message", report.message).text("hint", report.hint);
}

Report report_from(const JsonValue& json) {
  const auto count = [&json](std::string_view key) { return static_cast<std::size_t>(json[key].number); };
  return {.severity = json["severity"].text == "warning" ? Severity::warning : Severity::error,
          .file = json["file"].text,
          .line = count("line"),
          .column = count("column"),
          .width = count("width"),
          .source_line = json["source_line"].text,
          .message = json["message"].text,
          .hint = json["hint"].text,
          .indent = count("indent")};
}

void await_socket(const Descriptor& socket, short events, std::optional<Duration> patience) {
  pollfd watched{socket.get(), events, 0};
  if (poll(&watched, 1, patience ? static_cast<int>(patience->count()) : -1) == 0) {
    throw std::runtime_error{fmt::format("the scheduler did not answer within {}", to_string(*patience))};
  }
}

bool try_again() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

std::string_view severity_word(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

std::string Closing::line() const {
  JsonLine json;
  json.number("status", status);
  if (!error.empty()) json.text("error", error);
  if (!hint.empty()) json.text("hint", hint);
  if (!reports.empty()) json.objects("reports", reports, report_json);
  return json.line();
}

std::optional<Closing> Closing::from(std::string_view line) {
  const auto json = line.starts_with(R"({"status":)") ? JsonValue::parse(line) : std::nullopt;
  if (!json) return std::nullopt;
  Closing closing{static_cast<int>((*json)["status"].number), (*json)["error"].text, (*json)["hint"].text};
  for (const JsonValue& report : (*json)["reports"].items) closing.reports.push_back(report_from(report));
  return closing;
}

Descriptor listen_at(const std::filesystem::path& path) {
  Descriptor listening{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  if (!listening || bind(listening.get(), Address{path}.get(), sizeof(sockaddr_un)) != 0 ||
      chmod(path.c_str(), S_IRUSR | S_IWUSR) != 0 || listen(listening.get(), SOMAXCONN) != 0) {
    fail_socket("listen at", path);
  }
  return listening;
}

Descriptor connect_to(const std::filesystem::path& path) {
  // Without SOCK_NONBLOCK, a stopped process whose backlog is full would hold `connect` up for ever.
  Descriptor connected{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  const Address address{path};
  if (!connected || connect(connected.get(), address.get(), sizeof(sockaddr_un)) != 0) {
    if (errno == ECONNREFUSED || errno == ENOENT) return Descriptor{};
    fail_socket("connect to", path);
  }
  if (geteuid() != 0 && !is_owner(connected)) {
    errno = EACCES;
    fail_socket("trust another user's socket", path);
  }
  return connected;
}

bool is_owner(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == geteuid() || peer.uid == 0);
}

Closing exchange(const Descriptor& socket, std::string_view request, std::optional<Duration> patience,
                 const std::function<void(std::string_view)>& take) {
  while (!request.empty()) {
    await_socket(socket, POLLOUT, patience);
    const ssize_t sent = send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && !try_again()) break;  // A refusal may be waiting to be read.
    if (sent > 0) request.remove_prefix(static_cast<std::size_t>(sent));
  }
  std::vector<char> piece(std::size_t{64} << 10);
  for (std::string unread;;) {
    await_socket(socket, POLLIN, patience);
    const ssize_t got = recv(socket.get(), piece.data(), piece.size(), MSG_DONTWAIT);
    if (got < 0 && try_again()) continue;
    if (got <= 0) throw std::runtime_error{"the scheduler ended before it answered"};
    const std::size_t searched = unread.size();
    unread.append(piece.data(), static_cast<std::size_t>(got));
    std::size_t begin = 0;
    for (std::size_t end = unread.find('\n', searched); end != std::string::npos; end = unread.find('\n', begin)) {
      const std::string_view line = std::string_view{unread}.substr(begin, end - begin);
      if (auto closing = Closing::from(line)) return *std::move(closing);
      take(line);
      begin = end + 1;
    }
    unread.erase(0, begin);
  }
}

}  // namespace sched::control
