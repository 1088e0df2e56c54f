#include "sched/control/client.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <vector>

#include "sched/os/socket.hpp"

namespace sched::control {
namespace {

[[noreturn]] void fail_socket(std::string_view action, const std::filesystem::path& path, int cause = errno) {
  throw_errno(fmt::format("cannot {} {}", action, path.string()), cause);
}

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

void await_socket(const Descriptor& socket, short events, std::optional<Duration> timeout) {
  pollfd watched{socket.get(), events, 0};
  if (poll(&watched, 1, timeout ? static_cast<int>(timeout->count()) : -1) == 0) {
    throw std::runtime_error{fmt::format("the scheduler did not answer within {}", to_string(*timeout))};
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
  if (index) json.number("index", *index);
  if (!after.empty()) json.text("after", after);
  return json.line();
}

std::optional<Closing> Closing::from(std::string_view line) {
  const auto json = line.starts_with(R"({"status":)") ? JsonValue::parse(line) : std::nullopt;
  if (!json) return std::nullopt;
  Closing closing{static_cast<int>((*json)["status"].number), (*json)["error"].text, (*json)["hint"].text};
  for (const JsonValue& report : (*json)["reports"].items) closing.reports.push_back(report_from(report));
  closing.after = (*json)["after"].text;
  return closing;
}

Descriptor listen_at(const std::filesystem::path& path) {
  Descriptor listening = open_socket(AF_UNIX);
  if (!bind_to_path(listening, path) || chmod(path.c_str(), S_IRUSR | S_IWUSR) != 0 ||
      listen(listening.get(), SOMAXCONN) != 0) {
    fail_socket("listen at", path);
  }
  return listening;
}

Descriptor connect_to(const std::filesystem::path& path) {
  Descriptor connected = open_socket(AF_UNIX);
  if (!connect_to_path(connected, path)) {
    if (errno == ECONNREFUSED || errno == ENOENT) return Descriptor{};
    fail_socket("connect to", path);
  }
  if (geteuid() != 0 && !is_owner(connected)) fail_socket("trust another user's socket", path, EACCES);
  return connected;
}

bool is_owner(const Descriptor& socket) {
  const auto user = peer_user(socket);
  return user == geteuid() || user == uid_t{0};
}

Closing exchange(const Descriptor& socket, std::string_view request, std::optional<Duration> timeout,
                 const std::function<void(std::string_view)>& take) {
  while (!request.empty()) {
    await_socket(socket, POLLOUT, timeout);
    const ssize_t sent = send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL);
    if (sent < 0 && !try_again()) break;  // A refusal may be waiting to be read.
    if (sent > 0) request.remove_prefix(static_cast<std::size_t>(sent));
  }
  std::vector<char> piece(std::size_t{64} << 10);
  for (std::string unread;;) {
    await_socket(socket, POLLIN, timeout);
    const ssize_t got = recv(socket.get(), piece.data(), piece.size(), 0);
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
