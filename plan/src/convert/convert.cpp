// Converts each input by itself, and joins the parts so that nothing of one holds for the next.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <system_error>
#include <utility>

#include "builder.hpp"
#include "convert/anacrontab.hpp"
#include "convert/finder.hpp"
#include "convert/timer.hpp"
#include "convert/unit_path.hpp"
#include "crontab.hpp"
#include "files.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"
#include "sched/grammar/crontab.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/os/read_file.hpp"
#include "sched/text/lines.hpp"

namespace sched::plan {
namespace {

/// The nearest to `wanted` that may name a job.
std::string legal_job_name(std::string_view wanted) {
  if (grammar::is_name(wanted)) return std::string{wanted};
  std::string name;
  for (const char c : wanted) {
    const bool kept = is_ascii_alnum(c) || c == '.' || c == '_';
    if (kept || (!name.empty() && !name.ends_with('-'))) name += kept ? c : '-';
  }
  name.erase(name.find_last_not_of("-.") + 1);
  if (grammar::is_name(name)) return name;
  return !name.empty() && grammar::is_name("job-" + name) ? "job-" + name : "job";
}

/// A job that is the first to want a name has it. The others get a number.
void name_jobs(std::vector<Section>& sections) {
  NameMap<std::size_t> taken;
  std::vector<std::string*> twins;
  for (Section& section : sections) {
    for (Section::Line& line : section.lines) {
      if (line.name.empty()) continue;
      line.name = legal_job_name(line.name);
      if (!taken.emplace(line.name, 1).second) twins.push_back(&line.name);
    }
  }
  for (std::string* name : twins) {
    const std::string stem = *name;
    while (!taken.emplace(*name, 1).second) *name = fmt::format("{}-{}", stem, ++taken[stem]);
  }
}

/// Whether every user can get to the file and read it.
bool is_public(const std::filesystem::path& file) {
  using std::filesystem::perms;
  std::error_code error;
  perms needed = perms::others_read;
  for (auto path = canonical(file, error); !error && path.has_relative_path(); path = path.parent_path()) {
    if ((status(path, error).permissions() & std::exchange(needed, perms::others_exec)) == perms::none) return false;
  }
  return !error;
}

bool has_unit_heading(std::string_view text) {
  for (std::string_view rest = without_bom(text); !rest.empty();) {
    const std::string_view line = trimmed(take_line(rest));
    if (!line.empty() && !line.starts_with('#')) return line == "[Unit]" || line == "[Timer]" || line == "[Service]";
  }
  return false;
}

bool has_cron_job(std::string_view text) {
  for (std::string_view rest = without_bom(text); !rest.empty();) {
    const std::string_view line = trimmed(take_line(rest));
    if (line.starts_with("#!")) return false;
    if (line.find_first_of("*@0123456789") == 0) return true;
  }
  return false;
}

class Converter {
  using Kind = FoundInput::Kind;

 public:
  Converter(std::vector<Input> inputs, const Settings& settings)
      : settings_{settings}, options_{settings.crontab.value_or(CrontabOptions{})} {
    settings_.purpose = Settings::Purpose::preview;
    settings_.crontab.reset();
    found_ = find_inputs(std::move(inputs), reports_);
    const bool one_user = !options_.system || options_.user;
    alone_ = found_.inputs.size() == 1 && !found_.inputs.front().in_folder && one_user;
  }

  Conversion convert() {
    for (FoundInput& found : found_.inputs) {
      if (found.kind == Kind::timer) {
        add_timer(found);
      } else if (found.kind == Kind::anacrontab) {
        add_anacrontab(found.input.name);
      } else if (found.kind == Kind::ignored) {
        pass_over(found, "Debian's cron reads no file with a dot in its name; give it as an input to convert it");
      } else if (found.kind != Kind::service) {
        add_table(found);
      }
    }
    for (const FoundInput& found : found_.inputs) {
      if (found.kind == Kind::service) check_service(found);
    }
    if (sections_.empty() && users_sections_.empty() && reports_.empty()) {
      reports_.push_back({.file = "sched", .message = "there is no crontab, anacrontab or timer among the inputs"});
    }
    return join();
  }

 private:
  void keep(Section section, std::string_view title) {
    if (!title.empty()) section.lines.insert(section.lines.begin(), {"; From " + printable(title)});
    std::ranges::move(section.reports, std::back_inserter(reports_));
    (section.sets_user ? users_sections_ : sections_).push_back(std::move(section));
  }

  void pass_over(const FoundInput& found, const std::string& cause, bool is_loss = false) {
    Section section;
    const std::string message = (is_loss ? "not carried over: " : "passed over: ") + cause;
    section.reports.push_back({.severity = Severity::warning, .file = found.input.name, .message = message});
    is_loss ? section.note_loss(cause) : section.comment(message);
    keep(std::move(section), found.input.name);
  }

  void add_anacrontab(const std::string& file) {
    std::optional<std::string> text = read_top(file, limits::unit_bytes + 1);
    if (!text) return reports_.push_back(unreadable(file));
    is_private_ = is_private_ || !is_public(file);
    keep(convert_anacrontab({file, *std::move(text)}), file);
  }

  void add_table(FoundInput& found) {
    Settings settings = settings_;
    settings.crontab = options_;
    const std::string title = found.input.name;
    std::vector<Input> one;
    one.push_back({found.input.kind, title, std::move(found.input.text)});
    Texts texts = gather(std::move(one), settings);
    if (texts.all().empty()) return keep({.reports = texts.finish()}, "");
    const Source& source = texts.all().front().source;
    is_private_ = is_private_ || found.path.empty() || !is_public(found.path);
    if (found.kind == Kind::table && grammar::is_anacrontab(source.text)) {
      return keep(convert_anacrontab(source), title);
    }
    if (found.kind == Kind::table && has_unit_heading(source.text)) {
      return reports_.push_back({.file = title,
                                 .message = "this is a systemd unit, which is known by its file's name",
                                 .hint = "give the file NAME.timer, with NAME.service beside it"});
    }
    if (found.kind == Kind::table && found.in_folder && !has_cron_job(source.text)) {
      return pass_over(found, "it holds no job");
    }

    if (found.kind == Kind::spooled_crontab) {
      settings.crontab = {.user = found.path.filename()};
      if (options_.user && options_.user != settings.crontab->user) return;
    } else if (found.kind == Kind::system_crontab || (!alone_ && has_user_column(source.text))) {
      settings.crontab->system = true;
    }
    // Such a crontab's jobs keep the names, and so the history, that they have under `--crontab`.
    const bool unnamed = alone_ && (!settings.crontab->system || options_.user);
    const std::filesystem::path stem = found.kind == Kind::spooled_crontab ? found.path.filename() : found.path.stem();
    Section section{.job_name = unnamed ? "" : stem.empty() ? "crontab" : stem.string()};
    section.reports = build(std::move(texts), {.converted = &section}, settings, {}).reports;
    keep(std::move(section), unnamed ? "" : title);
  }

  void add_timer(const FoundInput& found) {
    const UnitPath path{found.path, found_.unit_folders};
    UnitName name{found.path.filename().native()};
    if (path.file_of(name).empty()) {
      if (found.in_folder) return pass_over(found, "it is a link to nothing", true);
      return reports_.push_back(unreadable(found.input.name, ENOENT));
    }
    if (!name.is_template()) return add_timer(found, path, name);
    std::set<std::string> instances = path.instances(name);
    for (const FoundInput& other : found_.inputs) {
      if (const UnitName given{other.path.filename().native()}; given.is_instance_of(name))
        instances.insert(*given.instance);
    }
    if (instances.empty()) {
      std::optional<SystemdUnit> unit = path.read(name, reports_);
      const UnitSetting* fallback = unit ? unit->last("Install", {"DefaultInstance"}) : nullptr;
      instances.insert(fallback != nullptr ? fallback->value : "");
    }
    for (const std::string& instance : instances) {
      name.instance = instance;
      add_timer(found, path, name);
    }
  }

  void add_timer(const FoundInput& found, const UnitPath& path, const UnitName& name) {
    const std::optional<Account> manager = manager_of(found.path);
    std::error_code missing;
    const std::filesystem::path file = canonical(path.file_of(name), missing);
    if (!timers_.emplace(fmt::format("{}/{}", manager ? manager->name : "", name.whole()), file).second) return;
    std::optional<SystemdUnit> timer = path.read(name, reports_);
    if (!timer) return pass_over(found, "it is masked");

    std::string title = name.instance ? name.whole() + ": " : "";
    const auto note_sources = [&](const SystemdUnit& unit) {
      for (const Text& text : unit.texts.all()) {
        title += text.source.name + ", ";
        is_private_ = is_private_ || !is_public(text.source.name);
      }
    };
    note_sources(*timer);
    const auto find = [&](const UnitName& service) {
      services_.insert(service.whole());
      if (service.instance) services_.insert(service.of_template());
      std::optional<SystemdUnit> unit = path.read(service, reports_);
      if (unit) note_sources(*unit);
      return unit;
    };
    services_.insert(name.stem() + ".service");
    Section section = convert_timer(*std::move(timer), find, manager ? &*manager : nullptr, settings_);
    keep(std::move(section), title.substr(0, title.size() - 2));
  }

  void check_service(const FoundInput& found) {
    if (services_.contains(found.path.filename())) return;
    if (!is_present(found.path)) return reports_.push_back(unreadable(found.input.name, ENOENT));
    pass_over(found, "no timer among the inputs starts this service", true);
  }

  Conversion join() {
    if (has_errors(reports_)) return {.reports = std::move(reports_)};
    std::ranges::move(users_sections_, std::back_inserter(sections_));
    name_jobs(sections_);
    Conversion conversion{.is_private = is_private_};
    std::string& text = conversion.text;
    for (const Section& section : sections_) {
      for (const auto& [words, name] : section.lines)
        text += fmt::format("{}{}{}\n", name, name.empty() ? "" : ": ", words);
      conversion.complete = conversion.complete && section.complete;
      if (&section == &sections_.back()) break;
      if (section.sets_variables) text += ast::print(ast::Statement{ast::NoEnvStatement{}}) + '\n';
      if (section.sets_defaults) text += ast::print(ast::Statement{ast::DefaultsStatement{}}) + '\n';
      text += '\n';
    }
    // Its warnings have been given in their own places.
    std::ranges::copy_if(load({{Input::Kind::text, "<converted>", text}}, settings_).reports,
                         std::back_inserter(reports_),
                         [](const Report& report) { return report.severity == Severity::error; });
    if (has_errors(reports_)) text.clear();
    conversion.reports = std::move(reports_);
    return conversion;
  }

  Settings settings_;
  CrontabOptions options_;
  Reports reports_;
  FoundInputs found_;
  bool alone_ = false;
  bool is_private_ = false;
  std::vector<Section> sections_;
  std::vector<Section> users_sections_;                             ///< They come last, since no line ends a `user`.
  std::set<std::pair<std::string, std::filesystem::path>> timers_;  ///< A link and its target are one.
  std::set<std::string> services_;                                  ///< The names of those that a timer starts.
};

}  // namespace

Conversion convert(std::vector<Input> inputs, const Settings& settings) {
  return Converter{std::move(inputs), settings}.convert();
}

}  // namespace sched::plan
