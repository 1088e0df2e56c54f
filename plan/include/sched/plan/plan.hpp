// Files, folders, crontabs and phrases to checked jobs. Nothing here prints, runs or reads the clock.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sched/job/job.hpp"

namespace sched::plan {

/// Where text comes from.
struct Input {
  enum class Kind { path, text };
  Kind kind = Kind::path;
  std::string name;  ///< A file or folder; for text, the name that reports show.
  std::string text;
};

struct CrontabOptions {
  bool system = false;              ///< Lines have a user column.
  std::optional<std::string> user;  ///< Whose jobs to take; with no such column, whose they all are.
  bool all_users = false;           ///< For `check` and `next`, which run nothing.
};

struct Settings {
  std::shared_ptr<const ZoneDatabase> zones;
  Zone zone;                     ///< For jobs with no `zone` line above them.
  std::filesystem::path folder;  ///< For text; a file's jobs use the file's folder.
  Instant now;                   ///< The start assumed by warnings.
  std::vector<std::string> host_functions;
  std::optional<CrontabOptions> crontab;  ///< Inputs are crontabs.
  /// `preview` looks only at the text and its calendars. `run` makes an unset `env NAME` an error and a file that
  /// cannot run a warning. `check` makes both errors, and adds the warnings about schedules. `syntax` adds those too,
  /// and looks at nothing outside the text.
  enum class Purpose { preview, run, check, syntax } purpose = Purpose::run;
  /// If false, as for a caller who may not see this machine's files, `%file` is only what earlier texts have read.
  bool reads_calendars = true;

  [[nodiscard]] bool looks_outside() const { return purpose == Purpose::run || purpose == Purpose::check; }
  /// Whether the jobs must be ones that this process may run.
  [[nodiscard]] bool is_for_running() const { return looks_outside() && !(crontab && crontab->all_users); }
  [[nodiscard]] bool lints() const { return purpose == Purpose::check || purpose == Purpose::syntax; }
};

class FileSets;

/// The size of each pool.
using PoolSizes = NameMap<std::uint32_t>;

/// The sets, functions, variables, defaults, pools and jobs that a later text may use.
struct Definitions {
  std::shared_ptr<const SetLibrary> sets;
  std::shared_ptr<const Functions> functions;
  std::shared_ptr<const FileSets> files;  ///< May be null.
  PoolSizes pools;
  /// For `after`. It is set by whoever holds the jobs, and not by `load`.
  std::function<std::optional<Job>(const std::string& name)> find_job;
  /// By user, the scope whose variables and defaults that user's later jobs take, so that none takes another's.
  std::map<std::string, std::shared_ptr<const Scope>> scopes;
  /// Where, and as whom, a job in parts that calls a function runs.
  struct Home {
    std::filesystem::path folder;  ///< Under a `user`, as at the function; else as at the end of its text.
    std::string user;
  };
  std::shared_ptr<const NameMap<Home>> homes;
};

/// A file on disk, by the path that led to it, and its range of a plan's jobs.
struct JobFile {
  std::filesystem::path path;
  std::size_t first = 0;
  std::size_t count = 0;
};

/// A file that a set was read from.
struct CalendarFile {
  std::filesystem::file_time_type written;  ///< As of just before it was read.
  std::string fault;                        ///< Empty if it could be used.
};
using CalendarFiles = std::map<std::filesystem::path, CalendarFile>;

/// A warning, not yet due, that a set of fixed dates runs out.
struct Expiry {
  Instant warn_at;
  std::string message;
};

struct Plan {
  Jobs jobs;  ///< Empty if any report is an error.
  Definitions definitions;
  Reports reports;
  std::vector<std::filesystem::path> files;  ///< Those that it was read from, but for any that was blank then.
  std::vector<JobFile> job_sources;          ///< The files that gave it a job.
  /// The unnamed jobs whose names depend on a twin in another file: their positions, and their names without it.
  std::vector<std::pair<std::size_t, std::string>> names_alone;
  CalendarFiles calendars;  ///< Also if a report is an error.
  std::vector<Expiry> expiries;
};

/// All inputs as one plan, with every error of every input. `outer` is what earlier texts defined.
[[nodiscard]] Plan load(std::vector<Input> inputs, const Settings& settings, const Definitions& outer = {});

/// As `load`, but a job needs no action: one phrase, or one a line.
[[nodiscard]] Plan load_phrases(Source source, const Settings& settings, const Definitions& outer = {});

/// Exactly one job, in its own zone and folder, with its params laid over those of its `with`.
/// A job with no name gets an empty one. For many jobs in parts, keep a PartsCompiler.
[[nodiscard]] Plan load_added(const AddedJob& added, const Settings& settings, const Definitions& outer);

/// Compiles what Schedule::text() wrote, as that version of the language meant it. Null if its zone is no longer known.
[[nodiscard]] std::shared_ptr<const Schedule> restore(const ScheduleText& text,
                                                      const std::shared_ptr<const ZoneDatabase>& zones,
                                                      std::uint32_t language = current_language);

/// For a job that was stored, with this schedule, in that version of the language: one that keeps its times today.
[[nodiscard]] AddedJob respell(AddedJob added, const ScheduleText& schedule, std::uint32_t language);

/// The warnings of `check` about the schedule of an added job, which compiled to `spec`. Unless `thorough`, only those
/// that cost next to nothing.
[[nodiscard]] Reports lint_added(const AddedJob& added, const JobSpec& spec, Instant now, bool thorough);

/// Which day is meant by a date with no year, a weekday or a time alone.
enum class Side : std::uint8_t {
  ahead,    ///< The next, as in the language; a time alone is today's.
  future,   ///< The next.
  past,     ///< The latest. A date or a weekday may be today.
  nearest,  ///< The nearer of those two; a time alone is today's.
};

/// The instant that a moment names, as `resolve` finds it; it may also say `yesterday` or `2 days ago`. Nothing, with
/// the cause in `reports`, if it names none.
[[nodiscard]] std::optional<Instant> read_moment(const Source& moment, const Zone& zone, Instant now, bool end_of_day,
                                                 Reports& reports, Side side = Side::ahead);

struct Conversion {
  std::string text;  ///< Empty if any report is an error.
  Reports reports;
  bool complete = true;  ///< False if a warning, and a comment in the text, name something that it lacks.
  /// An input is not one that every user can read, so the text may hold secrets. That goes for a pipe too.
  bool is_private = false;
};

/// One plan that does the same as these crontabs, anacrontabs, systemd timers and folders of them. `settings.crontab`
/// says how to read a crontab whose place does not. The jobs are named, unless the input is one user's crontab alone.
[[nodiscard]] Conversion convert(std::vector<Input> inputs, const Settings& settings);

/// Whether a path is a file or folder that can be found again, and not a pipe or an open descriptor. Only such a plan
/// has a folder of its own, keeps state and can be reloaded.
[[nodiscard]] bool is_on_disk(const std::filesystem::path& path);

/// Whether a file is there and holds nothing but blanks, as one does that is about to be written.
[[nodiscard]] bool is_blank(const std::filesystem::path& file);

/// The files of a folder that could give it a job: its plans and executables, or else its crontabs.
[[nodiscard]] std::vector<std::filesystem::path> job_files(const std::filesystem::path& folder, bool crontabs);

/// Reads a descriptor to its end, within the limit on a plan's size. Returns the cause if it cannot.
[[nodiscard]] std::optional<std::string> read_text(int descriptor, std::string& text);

}  // namespace sched::plan
