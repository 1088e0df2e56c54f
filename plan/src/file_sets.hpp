// The sets that a plan reads from files. Each becomes a named set whose name is its spelling, `%"hr/shutdowns.ics"`,
// so a schedule keeps the file's name in its words, and its dates among the sets that are stored with it.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "calendar/events.hpp"
#include "sched/plan/plan.hpp"
#include "sets.hpp"
#include "texts.hpp"

namespace sched::plan {

/// What a text and those before it have read. Safe to share among threads once it is filled.
class FileSets {
 public:
  struct File {
    std::filesystem::path path;
    Events events;
    Span place;  ///< Of its first use.
  };

  /// Null if there is none of that name.
  [[nodiscard]] const File* find(std::string_view name) const;
  /// All the named sets, with timed events on the clock of `zone`. Only if `depends_on_zone`.
  [[nodiscard]] std::shared_ptr<const SetLibrary> in_zone(const Zone& zone) const;

  NameMap<File> files;
  bool depends_on_zone = false;  ///< One of these files, or of the earlier ones.
  NameMap<ast::Set> syntax;      ///< If so, all that the text defines.
  std::shared_ptr<const SetLibrary> outer_sets;
  std::shared_ptr<const FileSets> outer;

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_ptr<const SetLibrary>> by_zone_;
};

class FileSetReader {
 public:
  /// With `prefers_outer`, a file that `outer` has read is not read again.
  FileSetReader(Texts& texts, SetCollector& sets, const Settings& settings, const Definitions& outer,
                bool prefers_outer);

  /// Replaces each file by the name of a set that it defines. Paths are relative to `folder`.
  void replace_files(ast::Set& set, std::uint32_t base, const std::filesystem::path& folder);

  /// Gives the plan its sets, its files and the days on which they run out.
  void finish(Plan& plan);

  /// As Schedule::compile, with timed events in the zone of the rules.
  [[nodiscard]] std::shared_ptr<const Schedule> compile(ast::RuleList syntax, const Vocabulary& vocabulary,
                                                        Diagnostics& faults) const;

 private:
  std::string name_of(const ast::SetFile& file, Span place, const std::filesystem::path& folder);
  std::optional<Events> read(const ast::SetFile& file, const std::filesystem::path& path, Span place);
  void note_expiry(std::string_view name, std::chrono::local_days last, Span place, Plan& plan);

  Texts& texts_;
  SetCollector& sets_;
  const Settings& settings_;
  const Definitions& outer_;
  bool prefers_outer_;
  std::shared_ptr<FileSets> own_ = std::make_shared<FileSets>();
  std::shared_ptr<const FileSets> all_;       ///< Once finished. Null if no text has read a file.
  std::map<std::string, std::string> names_;  ///< By the spelling with the whole path.
  CalendarFiles read_;
};

/// The sets of a stored text that came from files. `sets` is left with the others.
[[nodiscard]] Definitions take_stored_files(std::string& sets);

}  // namespace sched::plan
