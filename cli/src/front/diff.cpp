#include "sched/preview/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "common/output.hpp"
#include "sched/explain/explain.hpp"
#include "subject.hpp"

namespace sched::cli {
namespace {

constexpr Option changes_option{"-n", "N", "How many changes to show for each job (default: 5, or all with --until)"};
constexpr Option compare_until_option{"--until", "MOMENT", "Compare the runs up to this moment"};

/// Bounds the memory that `--until` alone can take for one job.
constexpr std::size_t most_changes = 1'000'000;

Subject load_side(Arguments arguments, std::size_t side, const plan::Settings& settings) {
  arguments.words = {arguments.words[side]};
  return load_subject(arguments, settings);
}

std::optional<std::string> run_in_its_zone(const Job* job, const std::optional<Occurrence>& run) {
  return run ? std::optional{job->spec->schedule->zone(run->rule).iso(run->at)} : std::nullopt;
}

struct ChangeKind {
  std::string_view word;
  char sign;
  Style style;
};

ChangeKind kind_of(const RunChange& run) {
  if (!run.before) return {"added", '+', style::green};
  return run.after ? ChangeKind{"moved", '~', style::yellow} : ChangeKind{"removed", '-', style::red};
}

const Job& latest_job(const JobChange& change) { return change.after != nullptr ? *change.after : *change.before; }

std::string compared_until(const JobChange& change) {
  return latest_job(change).spec->schedule->zone().iso(*change.compared_until);
}

void print_change_json(const JobChange& change, bool named) {
  const auto line = [&](std::string_view word, const std::optional<std::string>& old,
                        const std::optional<std::string>& edited) {
    JsonLine json = JsonLine{}.text_or_null("job", named ? std::optional{latest_job(change).name} : std::nullopt);
    print(json.text("change", word).text_or_null("old", old).text_or_null("new", edited).line());
  };
  for (const TaskChange& part : change.task) line(part.part, part.before, part.after);
  for (const RunChange& run : change.runs) {
    line(kind_of(run).word, run_in_its_zone(change.before, run.before), run_in_its_zone(change.after, run.after));
  }
  if (change.compared_until) line("not-compared", compared_until(change), compared_until(change));
}

void print_change(const JobChange& change, bool named) {
  std::string out;
  if (named) {
    out = printable(latest_job(change).name);
    if (change.before == nullptr || change.after == nullptr) {
      out += change.before == nullptr ? " (new)" : " (dropped)";
    } else if (!same_name(change.before->name, change.after->name)) {
      out += fmt::format(" (was {})", printable(change.before->name));
    }
    out = styled(style::bold, out) + '\n';
  }
  const std::string_view indent = named ? "  " : "";
  for (const auto& [label, job] : {std::pair{"old", change.before}, std::pair{"new", change.after}}) {
    if (job == nullptr || (change.runs.empty() && !change.compared_until)) continue;
    out += fmt::format("{}{}: {}\n", indent, label, printable(describe(*job->schedule())));
  }
  for (const auto& [part, before, after] : change.task) {
    const std::string values = before == after ? *after + " (in what is not shown)"
                                               : before.value_or("none") + " -> " + after.value_or("none");
    out.append(indent).append(styled(style::yellow, printable(fmt::format("~ changed {}: {}", part, values)))) += '\n';
  }
  for (const RunChange& run : change.runs) {
    const auto old = run_in_its_zone(change.before, run.before);
    const auto edited = run_in_its_zone(change.after, run.after);
    const ChangeKind kind = kind_of(run);
    const std::string line = fmt::format("{} {:<8}{}{}{}", kind.sign, kind.word, old.value_or(""),
                                         old && edited ? " -> " : "", edited.value_or(""));
    out.append(indent).append(styled(kind.style, line)) += '\n';
  }
  if (change.more) out.append(indent).append("and more; see them with -n or --until\n");
  if (change.compared_until) {
    out += fmt::format("{}no {}change before {}; later runs were not compared, see them with --now\n", indent,
                       change.runs.empty() ? "" : "other ", compared_until(change));
  }
  print(out);
}

Exit run_diff(const Arguments& arguments) {
  if (std::ranges::count(arguments.words, "-") == 2) refuse("only one of OLD and NEW can be standard input");
  const plan::Settings settings = settings_from(arguments, plan::Settings::Purpose::preview);
  DiffOptions options{.now = settings.now};
  options.until = moment_given(arguments, compare_until_option, settings, plan::Side::ahead, true);
  options.most =
      arguments.number(changes_option, 1, most_changes).value_or(options.until ? most_changes : options.most);
  auto new_side = std::async([&] { return load_side(arguments, 1, settings); });
  const Subject before = load_side(arguments, 0, settings);
  accept(before.reports, arguments);
  const Subject after = new_side.get();
  accept(after.reports, arguments);
  const std::vector<JobProgress> old = standings(before, arguments, settings);
  options.standings = old;
  tell_assumptions(after, arguments);

  const bool named = before.shows_names() || after.shows_names();
  const std::vector<JobChange> changes = diff(before.jobs, after.jobs, options);
  for (const JobChange& change : changes) {
    if (arguments.json()) {
      print_change_json(change, named);
      continue;
    }
    if (&change != changes.data()) print("\n");
    print_change(change, named);
  }
  if (changes.empty() && !arguments.json()) {
    print(options.until ? "No run changes up to " + settings.zone.iso(*options.until) + ".\n"
                        : "No coming run changes.\n");
  }
  return Exit::fine;
}

const Registration diff_command{
    {.name = "diff",
     .usage = "OLD NEW",
     .words = {2, 2},
     .details = "OLD and NEW are each a plan or a quoted phrase. Jobs are paired by name or, failing that, by action.\n"
                "It shows the runs that come, go or move, and the actions, options and variables that change, without "
                "secrets.",
     .options = {changes_option, compare_until_option, zone_option, now_option, crontab_option, system_option,
                 user_option, json_option},
     .examples = {"sched diff jobs.sched jobs.new.sched", "git show HEAD:jobs.sched | sched diff - jobs.sched",
                  "sched diff 'weekdays at 9am' 'weekdays at 9am not us-holidays'"},
     .run = run_diff}};

}  // namespace
}  // namespace sched::cli
