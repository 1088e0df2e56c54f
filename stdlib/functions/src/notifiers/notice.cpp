#include <fmt/format.h>

#include <algorithm>

#include "notifiers/notifiers.hpp"
#include "sched/os/account.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/plural.hpp"
#include "sched/text/printable.hpp"

namespace sched::functions {
namespace {

std::string_view event_of(const runtime::RunRequest::Hook& hook) {
  using runtime::Outcome;
  switch (hook.outcome) {
    case Outcome::running:
      return "is overdue";
    case Outcome::ok:
      return hook.is_on_success() ? "succeeded" : "has recovered";
    case Outcome::timed_out:
      return "timed out";
    case Outcome::interrupted:
      return "was interrupted";
    case Outcome::skipped:
      return "is being skipped";
    case Outcome::missed:
      return "was missed";
    default:
      return "failed";
  }
}

std::string_view cause_of(const runtime::RunRequest::Hook& hook) {
  if (!hook.detail.empty()) return hook.detail;
  if (hook.outcome == runtime::Outcome::skipped) return "the run before is still going";
  return hook.outcome == runtime::Outcome::missed ? "no scheduler could start it in time" : "";
}

/// Without a terminal's colours. Other control characters are pictured.
std::string plain_lines(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::size_t end = std::min({text.find_first_of("\r\n"), text.find("\x1b["), text.size()});
    plain += printable(text.substr(0, end));
    text.remove_prefix(end);
    if (text.starts_with('\x1b')) {
      text.remove_prefix(std::min(text.find_first_not_of("0123456789;?", 2), text.size() - 1) + 1);
    } else if (!text.empty()) {
      plain += '\n';
      text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    }
  }
  plain.erase(plain.find_last_not_of('\n') + 1);
  return plain;
}

}  // namespace

Notice::Notice(const runtime::RunRequest& request)
    : job(clipped(printable(request.job), 100)), event(request.hook ? event_of(*request.hook) : "is running") {
  facts = fmt::format("run:   {}:{}\nnode:  {}\ndue:   {}\n", job, request.number, printable(host_name()),
                      request.due_text());
  if (!request.hook) return;
  const runtime::RunRequest::Hook& hook = *request.hook;
  if (const auto cause = cause_of(hook); !cause.empty()) facts += fmt::format("cause: {}\n", printable(cause));
  if (hook.unreported > 0) {
    facts += fmt::format("also:  {} since the last message\n", counted(hook.unreported, "more failure"));
  }
  output = plain_lines(hook.output_tail());
}

}  // namespace sched::functions
