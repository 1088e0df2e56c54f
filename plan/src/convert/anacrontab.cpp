#include "convert/anacrontab.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "sched/ast/print.hpp"
#include "sched/job/alerting.hpp"
#include "sched/text/lines.hpp"

namespace sched::plan {
namespace {

std::string_view take_column(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line = trimmed(line.substr(word.size()));
  return word;
}

/// Empty if it is no period.
std::string anacron_period(std::string_view word) {
  static const std::map<std::string_view, std::string_view> named{{"@daily", "day"},     {"@weekly", "7 days"},
                                                                  {"@monthly", "month"}, {"@yearly", "year"},
                                                                  {"@annually", "year"}, {"@annualy", "year"}};
  if (const auto found = named.find(word); found != named.end()) return std::string{found->second};
  const unsigned days = number_up_to(word, 36'500).value_or(0);
  return days == 0 ? "" : days == 1 ? "day" : fmt::format("{} days", days);
}

class AnacrontabReader {
 public:
  explicit AnacrontabReader(const Source& source) : source_{source}, faults_{check_settings_text(source.text)} {}

  Section read() {
    section_.add(ast::FolderStatement{{"/"}});
    for (std::string_view rest = faults_.empty() ? without_bom(source_.text) : ""; !rest.empty();) {
      const std::string_view first = take_line(rest);
      span_ = span_within(source_.text, first);
      std::string line{first};
      while (line.ends_with('\\') && !rest.empty()) {
        line.pop_back();
        line += take_line(rest);
      }
      const std::string_view written{first.begin(), rest.begin()};
      if (!trimmed(line).starts_with('#') && !check_encoding(source_.text, written, faults_)) break;
      read_line(line);
    }
    locate(source_, std::move(faults_), section_.reports);
    return std::move(section_);
  }

 private:
  static constexpr unsigned minutes_in_a_day = 24 * 60;

  void lose(const std::string& message) {
    section_.note_loss(message);
    faults_.push_back({span_, message, "", Severity::warning});
  }

  void read_line(std::string_view line) {
    const std::string_view words = trimmed(line);
    const std::size_t equals = line.find('=');
    const std::string_view name = trimmed(line.substr(0, equals));
    if (words.empty() || words.starts_with('#')) {
      section_.lines.push_back({words.empty() ? "" : ";" + printable(words.substr(1))});
    } else if (equals != std::string_view::npos && name.find_first_of(" \t") == std::string_view::npos) {
      set(std::string{name}, std::string{line.substr(equals + 1)});
    } else {
      read_job(words);
    }
  }

  /// To anacron, blanks and quotes are part of a value.
  void set(const std::string& name, const std::string& value) {
    if (!is_shell_name(name)) return lose(fmt::format("the variable '{}': a shell cannot read that name", name));
    if (name == "START_HOURS_RANGE") return set_hours(trimmed(value));
    if (name == "RANDOM_DELAY") {
      const auto minutes = number_up_to(trimmed(value), minutes_in_a_day);
      if (!minutes)
        faults_.push_back({span_, fmt::format("RANDOM_DELAY takes minutes, from 0 to {}", minutes_in_a_day)});
      jitter_ = std::chrono::minutes{minutes.value_or(0)};
      return;
    }
    if (name == "PREFERRED_HOUR" || name == "NO_MAIL_OUTPUT") return lose(name + ": sched has no such setting");
    if (trimmed(value) != value) {
      faults_.push_back(
          {span_, "the blanks around this value are part of it, as they are to anacron", "", Severity::warning});
    }
    section_.add(ast::EnvStatement{name, value});
    if (name == "SHELL") shell_ = trimmed(value);
    if (name != "MAILTO") return;
    recipients_ = mail_addresses(value).empty() ? "" : value;
    if (recipients_.empty() && !trimmed(value).empty() && trimmed(value) != R"("")")
      lose("MAILTO: it takes plain addresses, with commas between them");
  }

  void set_hours(std::string_view range) {
    const std::size_t dash = std::min(range.find('-'), range.size());
    const auto first = number_up_to(range.substr(0, dash), 23);
    const auto last = number_up_to(range.substr(std::min(dash + 1, range.size())), 24);
    if (!first || !last || *last < *first)
      return faults_.push_back({span_, "START_HOURS_RANGE takes hours, as in 3-22"});
    first_hour_ = *first;
    if (*last - *first < 24)
      lose(fmt::format("START_HOURS_RANGE={} sets the time of the jobs below, but one that was missed runs at any hour",
                       range));
  }

  void read_job(std::string_view line) {
    const std::string period = anacron_period(take_column(line));
    const auto delay = number_up_to(take_column(line), minutes_in_a_day * 365);
    section_.job_name = take_column(line);
    if (period.empty() || !delay || line.empty()) {
      return faults_.push_back({span_, "expected a period, a delay, a name and a command, or NAME=value",
                                "the period is a number of days from 1, or @monthly; the delay is in minutes"});
    }
    const unsigned minute = first_hour_ * 60 + *delay;
    if (minute >= minutes_in_a_day) lose("the whole days of this job's delay");
    const ast::Value command{.text = std::string{line}};
    ast::Action action{{ast::Shell{command}}, {.missed = ast::Missed::once, .jitter = jitter_}};
    if (!shell_.empty() && shell_ != "/bin/sh") action.step = {ast::RunFile{shell_, {{.text = "-c"}, command}}};
    if (!recipients_.empty()) action.options.on_failure = ast::Step{ast::Call{"mail", {{.text = recipients_}}}};
    section_.add_job(
        fmt::format("every {} at {} ", period, ast::print_clock(std::chrono::minutes{minute % minutes_in_a_day})),
        action);
  }

  const Source& source_;
  Diagnostics faults_;
  Section section_;
  Span span_;  ///< Of the line at hand.
  std::string shell_;
  std::string recipients_;
  unsigned first_hour_ = 0;
  Duration jitter_{};
};

}  // namespace

Section convert_anacrontab(const Source& source) { return AnacrontabReader{source}.read(); }

}  // namespace sched::plan
