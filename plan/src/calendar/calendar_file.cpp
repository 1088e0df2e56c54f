#include "calendar/calendar_file.hpp"

#include <sys/stat.h>

#include <optional>
#include <string>
#include <utility>

#include "calendar/date_table.hpp"
#include "calendar/ics.hpp"
#include "files.hpp"
#include "sched/ast/limits.hpp"
#include "sched/os/read_file.hpp"
#include "sched/os/shared_library.hpp"
#include "sched/text/lines.hpp"
#include "sched/text/names.hpp"

namespace sched::plan {
namespace {

/// Dates are the same bytes in UTF-8 and in the older encodings, so those need no converting.
std::string calendar_text(const std::filesystem::path& path) {
  const auto too_big = [] { return past_limit(limits::calendar_bytes >> 20U, "MiB"); };
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw CalendarFault{0, last_cause(), "it is looked for at " + path.string()};
  if (!S_ISREG(status.st_mode)) throw CalendarFault{0, "it is not a file"};
  if (static_cast<std::size_t>(status.st_size) > limits::calendar_bytes) throw too_big();
  std::optional<std::string> bytes = read_top(path, limits::calendar_bytes + 1);
  if (!bytes) throw CalendarFault{0, last_cause()};
  if (bytes->size() > limits::calendar_bytes) throw too_big();
  std::optional<std::string> text = decode_text(*std::move(bytes));
  if (!text) throw CalendarFault{0, "it is damaged UTF-16", "save it as UTF-8"};
  if (text->find('\0') != std::string::npos) throw CalendarFault{0, "it is not text", "save it as UTF-8"};
  if (trimmed(*text).empty()) throw CalendarFault{0, "it is empty"};
  return *std::move(text);
}

}  // namespace

Events read_calendar(const std::filesystem::path& path, EventFilter filter, const Settings& settings) {
  if (auto fault = is_present(path) ? why_unfit_for_root(path, settings) : std::nullopt)
    throw CalendarFault{0, *std::move(fault), unfit_hint};
  const std::string ending = lower_case(path.extension().native());
  if (ending == ".csv" || ending == ".tsv" || ending == ".txt")
    return read_date_table(calendar_text(path), ending == ".txt", filter);
  if (ending != ".ics") {
    throw CalendarFault{0, "a set is read from an .ics, .csv, .tsv or .txt file", "to run it, write 'do' before it"};
  }
  try {
    return read_ics(calendar_text(path), filter, settings.zones.get(), settings.now);
  } catch (const LoadError& error) {
    throw CalendarFault{0, error.what()};
  }
}

}  // namespace sched::plan
