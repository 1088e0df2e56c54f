#include "run/transcript.hpp"

#include <algorithm>
#include <concepts>
#include <set>
#include <variant>

#include "sched/ast/print.hpp"
#include "sched/text/clip.hpp"

namespace sched::runtime {
namespace {

/// Whether a function's params can reach a request, a process's input or a message, by any step under it.
bool passes_params_on(const ast::Step& body, const Functions& functions) {
  std::set<const ast::Step*> entered{&body};
  for (std::vector<const ast::Step*> open{&body}; !open.empty();) {
    const ast::Step& step = *open.back();
    open.pop_back();
    const auto is_plain = [&]<class Kind>(const Kind& each) {
      if constexpr (std::same_as<Kind, ast::Call>) {
        if (const auto found = functions.find(each.name); found != functions.end()) {
          if (entered.insert(&found->second.body).second) open.push_back(&found->second.body);
          return true;
        }
        return !same_name(each.name, "plan") && !same_name(each.name, "notify") && !same_name(each.name, "mail");
      } else if constexpr (requires { each.steps; }) {
        for (const ast::Step& inner : each.steps) open.push_back(&inner);
        return true;
      } else if constexpr (requires { each.input; }) {
        return !each.input;
      } else {
        return false;
      }
    };
    if (!std::visit(is_plain, step.value)) return true;
  }
  return false;
}

}  // namespace

LiveRun& Transcript::edit() {
  if (request_.on_progress && live_->mark_changed()) request_.on_progress();
  return *live_;
}

void Transcript::show(Stream stream, std::string_view text) {
  std::string& open = open_lines_.at(static_cast<std::size_t>(stream));
  const std::size_t now = text.ends_with('\n') || output_.takes_open_lines() ? text.size() : text.rfind('\n') + 1;
  if (now > 0) {
    output_.write(request_.job, stream, open.empty() ? text.substr(0, now) : open.append(text.substr(0, now)));
    open.clear();
  }
  open.append(text.substr(now));
  if (open.size() >= longest_line) end_line(stream);
}

void Transcript::end_line(Stream stream) {
  if (!open_lines_.at(static_cast<std::size_t>(stream)).empty()) show(stream, "\n");
}

void Transcript::close(RunResult& result) {
  end_line(Stream::out);
  end_line(Stream::err);
  live_->close(result);
}

std::string describe_step(const ast::Step& step) { return clipped(ast::print_redacted(step), 200); }

std::string describe_call(const ast::Call& call, const Functions& functions) {
  using Kind = ast::Value::Kind;
  std::string text = call.name;
  const bool hidden = !call.arguments.empty() && passes_params_on(functions.find(call.name)->second.body, functions);
  for (const ast::Value& value : call.arguments) {
    const bool harmless = value.kind == Kind::param || value.kind == Kind::env || value.kind == Kind::duration;
    text.append(" ").append(hidden && !harmless ? "***" : ast::print_redacted(value));
  }
  return clipped(text, 100);
}

std::string label_step(const ast::Step& step) {
  if (const auto* call = std::get_if<ast::Call>(&step.value)) return call->name;
  if (const auto* file = std::get_if<ast::RunFile>(&step.value)) return "%" + file->path;
  return std::holds_alternative<ast::Shell>(step.value) ? "shell" : describe_step(step);
}

std::string tidy_detail(std::string detail) {
  std::ranges::replace_if(detail, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return clipped(ast::cut_urls(detail), 500);
}

}  // namespace sched::runtime
