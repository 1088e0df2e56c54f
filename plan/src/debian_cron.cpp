#include "debian_cron.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "sched/text/names.hpp"

namespace sched::plan {
namespace {

/// Of the number, weekday or month that `text` starts with, in small letters.
std::size_t value_of(std::string_view text) {
  constexpr std::string_view weekdays = "sun mon tue wed thu fri sat";
  constexpr std::string_view months = "--- jan feb mar apr may jun jul aug sep oct nov dec";
  std::size_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc{}) return number;
  return std::min(weekdays.find(text.substr(0, 3)), months.find(text.substr(0, 3))) / 4;
}

/// For one item of a field's list, which sched has accepted. Empty if both read it alike.
std::string_view difference_in(std::string_view written) {
  if (std::ranges::any_of(written, [](unsigned char c) { return c > '~'; })) {
    return "Debian's cron ends a field at a dash that is not '-'; sched reads a range";
  }
  const std::string term = lower_case(written);
  if (term.starts_with('@')) return term == written ? "" : "Debian's cron refuses this shorthand in capitals";
  if (term.find('~') != std::string::npos)
    return "Debian's cron has no '~'; sched picks a value by the job's name, where cronie draws one";
  if (term.find('#') != std::string::npos) return "Debian's cron ignores '#' and its rank; sched follows them";
  const bool is_quartz =
      term == "?" || term.starts_with('l') || term.ends_with('w') || (term.ends_with('l') && !term.ends_with("jul"));
  if (is_quartz) return "Debian's cron refuses 'L', 'W' and '?'; sched reads them as Quartz does";
  if (const std::size_t dash = term.find('-'); dash != std::string::npos) {
    const bool backward = value_of(term) > value_of(term.substr(dash + 1));
    return backward ? "in Debian's cron a range that runs backward matches nothing; in sched it wraps around" : "";
  }
  const bool bare_step = !term.starts_with('*') && term.find('/') != std::string::npos;
  return bare_step ? "Debian's cron refuses a step with no range; sched counts on to the end of the field" : "";
}

}  // namespace

void compare_with_debian(std::string_view crontab, const grammar::CrontabJob& job, Diagnostics& diagnostics) {
  const auto warn = [&](Span span, std::string_view message) {
    if (!message.empty()) diagnostics.push_back({span, std::string{message}, "", Severity::warning});
  };
  for (const Span field : job.fields) {
    for (Span term{field.begin}; term.begin < field.end; term.begin = term.end + 1) {
      term.end = static_cast<std::uint32_t>(
          std::min<std::size_t>(crontab.substr(0, field.end).find(',', term.begin), field.end));
      warn(term, difference_in(crontab.substr(term.begin, term.end - term.begin)));
    }
  }
  if (job.flags.end > 0)
    warn(job.flags, "Debian 12's cron hands flags to the shell; sched reads them as OpenBSD's does");
}

}  // namespace sched::plan
