#include "run/results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "run/params.hpp"
#include "sched/ast/limits.hpp"

namespace sched::runtime {

void LastLine::take(std::string_view bytes) {
  constexpr std::size_t most_kept = limits::result_bytes + std::string_view{"\r."}.size();
  const std::size_t last = bytes.find_last_not_of("\r\n");
  if (last != std::string_view::npos) {
    const std::size_t begin = bytes.rfind('\n', last) + 1;
    if (ended_ || begin > 0) line_.clear();
    ended_ = false;
    bytes.remove_prefix(begin);
  }
  if (ended_) return;
  const std::size_t end = bytes.find('\n');
  line_.append(bytes.substr(0, std::min(end, most_kept - line_.size())));
  ended_ = end != std::string_view::npos;
}

std::string LastLine::text() const { return line_.ends_with('\r') ? line_.substr(0, line_.size() - 1) : line_; }

std::string Results::fault(const std::string& name, std::string_view text) const {
  if (text.find('\0') != std::string_view::npos) return fmt::format("the result '{}' holds a NUL byte", name);
  const auto old = texts_.find(name);
  const std::size_t others = bytes_ - (old == texts_.end() ? 0 : old->second.size());
  if (others + text.size() <= limits::result_bytes) return {};
  return fmt::format("the result '{}' is over the limit of {} KiB for a run's results; pass the name of a file", name,
                     limits::result_bytes >> 10U);
}

void Results::set(const std::string& name, std::string text) {
  std::string& kept = texts_[name];
  bytes_ = bytes_ - kept.size() + text.size();
  kept = std::move(text);
  ++revision_;
}

Params Results::laid_over(Params params) const {
  for (const auto& [name, text] : texts_) {
    const Argument* old = find_param(params, name);
    if (old == nullptr || !old->passed) set_param(params, name, {.text = text, .implicit = true});
  }
  return params;
}

ast::Params Results::all() const {
  ast::Params params;
  for (const auto& [name, text] : texts_) params.push_back({name, {.kind = ast::Value::Kind::result, .text = text}});
  return params;
}

}  // namespace sched::runtime
