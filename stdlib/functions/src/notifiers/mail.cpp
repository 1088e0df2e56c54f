#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "notifiers/notifiers.hpp"
#include "sched/job/alerting.hpp"
#include "sched/os/account.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/names.hpp"
#include "sched/text/printable.hpp"

namespace sched::functions {
namespace {

/// On the job's PATH, the scheduler's, or where mail systems put it.
std::string find_sendmail(const Variables& variables) {
  const std::string all =
      fmt::format("{}:{}:/usr/sbin:/usr/lib", runtime::find_variable(variables, "PATH").value_or(""),
                  runtime::find_variable({}, "PATH").value_or(""));
  for (const auto folder : std::views::split(all, ':')) {
    std::string file = std::string{folder.begin(), folder.end()} + "/sendmail";
    if (!folder.empty() && folder.front() == '/' && access(file.c_str(), X_OK) == 0) return file;
  }
  throw std::runtime_error("there is no sendmail on PATH, in /usr/sbin or in /usr/lib");
}

/// As it is if it is plain ASCII, or else as the encoded words of RFC 2047, each of whole characters.
std::string header_text(std::string_view text) {
  const auto is_ascii = [](unsigned char c) { return c < 0x7f; };
  if (std::ranges::all_of(text, is_ascii) && text.find("=?") == std::string_view::npos) return std::string{text};
  constexpr std::size_t bytes_in_a_word = 18;
  std::string words;
  while (!text.empty()) {
    const std::size_t size = character_start(text, std::min(bytes_in_a_word, text.size()));
    words += words.empty() ? "=?UTF-8?Q?" : "\n =?UTF-8?Q?";
    for (const char c : text.substr(0, size)) {
      words += is_ascii_alnum(c) ? std::string(1, c) : fmt::format("={:02X}", static_cast<unsigned char>(c));
    }
    words += "?=";
    text.remove_prefix(size);
  }
  return words;
}

/// Mail allows 998 bytes a line.
std::string with_short_lines(std::string_view text) {
  constexpr std::size_t longest = 900;
  std::string broken;
  while (!text.empty()) {
    const std::size_t line = std::min(text.find('\n'), text.size());
    const std::size_t size = line > longest ? character_start(text, longest) : line;
    broken.append(text.substr(0, size)) += '\n';
    text.remove_prefix(std::min(size == line ? size + 1 : size, text.size()));
  }
  return broken;
}

}  // namespace

Launch mail_launch(const runtime::Step& step) {
  const Variables& variables = step.request().variables;
  const std::vector<std::string> recipients = mail_addresses(step.only_argument().text);
  if (recipients.empty()) throw std::runtime_error("expected plain mail addresses, with commas between them");

  // With -i, a line that is only a dot does not end the message.
  Launch launch = blank_launch(step);
  launch.command = {"sendmail", "-i"};
  launch.find_file = [variables] { return find_sendmail(variables); };
  launch.folder = "/";  // The job's own may be why it failed.
  std::string message;
  if (const auto sender = mail_addresses(runtime::find_variable(variables, "MAILFROM").value_or(""));
      sender.size() == 1) {
    launch.command.insert(launch.command.end(), {"-f", sender.front()});
    message = fmt::format("From: {}\n", sender.front());
  }
  launch.command.emplace_back("--");
  launch.command.insert(launch.command.end(), recipients.begin(), recipients.end());

  const Notice notice{step.request()};
  const std::string headline = fmt::format("{} {}", notice.job, notice.event);
  message += fmt::format(
      "To: {}\nSubject: {}\nAuto-Submitted: auto-generated\nMIME-Version: 1.0\n"
      "Content-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n\n",
      fmt::join(recipients, ",\n "), header_text(fmt::format("sched: {} on {}", headline, printable(host_name()))));
  launch.input = message + with_short_lines(fmt::format("{}\n\n{}\n{}", headline, notice.facts, notice.output));
  return launch;
}

}  // namespace sched::functions
