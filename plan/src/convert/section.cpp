#include "convert/section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/names.hpp"

namespace sched::plan {

void Section::comment(std::string_view text) { lines.push_back({"; " + printable(text)}); }

void Section::note_loss(std::string_view message) {
  comment(fmt::format("NOT CARRIED OVER: {}", message));
  complete = false;
}

void Section::add(const ast::Statement& statement) {
  lines.push_back({ast::print(statement)});
  sets_user = sets_user || std::holds_alternative<ast::UserStatement>(statement);
  sets_variables = sets_variables || std::holds_alternative<ast::EnvStatement>(statement) ||
                   std::holds_alternative<ast::EnvFileStatement>(statement);
  sets_defaults = sets_defaults || std::holds_alternative<ast::DefaultsStatement>(statement);
}

void Section::add_job(const std::string& schedule, const ast::Action& action) {
  lines.push_back({schedule + "do " + ast::print(action), job_name});
}

Diagnostics check_settings_text(std::string_view text) {
  if (text.size() > limits::unit_bytes) {
    return {{{}, fmt::format("this is over the limit of {} MiB", limits::unit_bytes >> 20U)}};
  }
  if (const auto null = text.find('\0'); null != std::string_view::npos) {
    return {{span_within(text, text.substr(null, 1)), "this is UTF-16 or binary data, not UTF-8 text",
             "save the file as UTF-8"}};
  }
  return {};
}

bool check_encoding(std::string_view text, std::string_view part, Diagnostics& faults) {
  const std::size_t valid = valid_size(part);
  if (valid == part.size()) return true;
  faults.push_back({span_within(text, part.substr(valid, 1)),
                    fmt::format("the byte 0x{:02X} is not valid UTF-8", static_cast<unsigned char>(part[valid])),
                    "save the file as UTF-8"});
  return false;
}

Span span_within(std::string_view text, std::string_view part) {
  const auto begin = static_cast<std::uint32_t>(part.data() - text.data());
  return {begin, begin + static_cast<std::uint32_t>(part.size())};
}

bool is_shell_name(std::string_view word) {
  const auto in_name = [](char c) { return is_ascii_alnum(c) || c == '_'; };
  return !word.empty() && word.front() > '9' && std::ranges::all_of(word, in_name);
}

}  // namespace sched::plan
