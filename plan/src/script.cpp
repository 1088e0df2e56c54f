#include "script.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "sched/grammar/crontab.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/text/names.hpp"

namespace sched::plan {

std::optional<ast::Job> job_of_script(const Source& script, Diagnostics& diagnostics) {
  ast::Job job;
  const auto is_empty = [&job] { return job.schedule.rules.empty() && job.upstreams.empty(); };
  for (const Span line : grammar::find_schedule_lines(script.text)) {
    // With all before it blanked, the line's spans are offsets into the script.
    const std::string alone = std::string(line.begin, ' ').append(script.text, line.begin, line.end - line.begin);
    auto phrase = grammar::parse_phrase(alone, diagnostics);
    if (!phrase) continue;
    if (phrase->action) {
      diagnostics.push_back({phrase->action->span, "a script's schedule takes no action: the script is the action"});
    }
    if (is_empty()) job.span = job.schedule.span = line;
    job.schedule.span.end = line.end;
    std::ranges::move(phrase->schedule.rules, std::back_inserter(job.schedule.rules));
    for (const auto& upstream : phrase->upstreams) {
      const auto is_it = [&](const auto& known) { return same_name(known.value, upstream.value); };
      if (std::ranges::none_of(job.upstreams, is_it)) job.upstreams.push_back(upstream);
    }
  }
  if (is_empty()) return std::nullopt;
  const std::string file = std::filesystem::path{script.name}.filename().string();
  job.name = {printable(file), job.span};
  job.action = {.step = {ast::RunFile{.path = file}, job.span}, .span = job.span};
  return job;
}

}  // namespace sched::plan
