#include "calendar/calendar_file.hpp"

#include <iconv.h>
#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "calendar/date_table.hpp"
#include "calendar/ics.hpp"
#include "files.hpp"
#include "sched/ast/limits.hpp"
#include "sched/os/shared_library.hpp"
#include "sched/text/names.hpp"

namespace sched::plan {
namespace {

/// What Excel saves as "Unicode text".
std::string from_utf16(std::string bytes) {
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw CalendarFault{0, "this system cannot read UTF-16"};
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) throw CalendarFault{0, "it is damaged UTF-16", "save it as UTF-8"};
  text.resize(text.size() - out_left);
  return text;
}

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

  const bool wide = bytes->starts_with("\xFF\xFE") || bytes->starts_with("\xFE\xFF");
  std::string text = wide ? from_utf16(*std::move(bytes)) : *std::move(bytes);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos) throw CalendarFault{0, "it is not text", "save it as UTF-8"};
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) throw CalendarFault{0, "it is empty"};
  return text;
}

}  // namespace

Events read_calendar(const std::filesystem::path& path, const EventFilter& filter, const Settings& settings) {
  if (std::error_code missing; exists(path, missing)) {
    if (auto fault = why_unfit_for_root(path, settings)) throw CalendarFault{0, *std::move(fault), unfit_hint};
  }
  const std::string ending = lower_case(path.extension().native());
  if (ending == ".csv" || ending == ".tsv" || ending == ".txt") return read_date_table(calendar_text(path), filter);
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
