// The part of a converted plan that comes from one crontab, anacrontab or timer.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sched/ast/statement.hpp"

namespace sched::plan {

struct Section {
  struct Line {
    std::string text;  ///< Of a job, without its name.
    std::string name;  ///< For a job, what to make its name from.
  };

  void comment(std::string_view text);
  /// Names, in a comment, something that the plan lacks. The caller warns of it.
  void note_loss(std::string_view message);
  void add(const ast::Statement& statement);
  /// `schedule` ends with a space.
  void add_job(const std::string& schedule, const ast::Action& action);

  std::string job_name;  ///< For the next jobs. Empty if they stay unnamed.
  std::vector<Line> lines;
  Reports reports;
  bool complete = true;
  // What would still hold for the next section.
  bool sets_user = false;
  bool sets_variables = false;
  bool sets_defaults = false;
};

/// Why this cannot be read as a unit or an anacrontab. Empty if it can.
[[nodiscard]] Diagnostics check_settings_text(std::string_view text);
/// False, with a fault, unless this part of `text` is UTF-8. A comment need not be.
[[nodiscard]] bool check_encoding(std::string_view text, std::string_view part, Diagnostics& faults);

/// Of a part of `text`.
[[nodiscard]] Span span_within(std::string_view text, std::string_view part);
/// Whether a shell can read a variable of that name.
[[nodiscard]] bool is_shell_name(std::string_view word);

}  // namespace sched::plan
