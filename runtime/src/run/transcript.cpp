#include "run/transcript.hpp"

#include <utility>
#include <variant>

#include "sched/ast/print.hpp"
#include "sched/ast/walk.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/printable.hpp"

namespace sched::runtime {
namespace {

/// Whether a function's params can reach a request, a process's input or a message, by any step under it.
bool passes_params_on(const ast::Step& body, const Functions& functions) {
  bool passes = false;
  const auto look_at = [&](const ast::Step& leaf) {
    if (const auto* call = std::get_if<ast::Call>(&leaf.value)) {
      const auto is = [call](std::string_view name) { return same_name(call->name, name); };
      passes |= (is("plan") || is("notify") || is("mail")) && !functions.contains(call->name);
    }
    if (const auto* file = std::get_if<ast::RunFile>(&leaf.value)) passes |= static_cast<bool>(file->input);
    if (const auto* shell = std::get_if<ast::Shell>(&leaf.value)) passes |= static_cast<bool>(shell->input);
    passes |= std::holds_alternative<ast::HttpRequest>(leaf.value);
  };
  ast::for_each_leaf(body, look_at);
  for (const auto& [name, function] : functions_called(body, functions)) {
    if (function != nullptr) ast::for_each_leaf(function->body, look_at);
  }
  return passes;
}

std::string describe_step(const ast::Step& step) { return clipped(ast::print_redacted(step), 200); }

/// With `***` for each argument that could end up where history shows no value.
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

}  // namespace

std::string whole_lines(std::string& open, std::string_view text) {
  std::string lines;
  if (text.find('\n') != std::string_view::npos) {  // Much quicker than `rfind` where there is none.
    const std::size_t size = text.rfind('\n') + 1;
    lines.swap(open.append(text.substr(0, size)));
    text.remove_prefix(size);
  }
  for (open += text; open.size() > longest_line;) {
    const std::size_t cut = character_start(open, longest_line);
    lines.append(open, 0, cut) += '\n';
    open.erase(0, cut);
  }
  return lines;
}

LiveRun::StepHandle Transcript::begin_step(const ast::Step& step, const ast::Call* function, std::uint32_t attempt,
                                           Timestamp now) {
  std::string name = describe_step(step);
  if (function != nullptr) {
    const auto [known, is_new] = function_names_.try_emplace(function);
    if (is_new) known->second = describe_call(*function, *request_.scope().functions) + ": ";
    name.insert(0, known->second);
  }
  return edit().begin_step({std::move(name), attempt, now, {}, Outcome::running});
}

LiveRun& Transcript::edit() {
  if (request_.on_progress && live_->mark_changed()) request_.on_progress();
  return *live_;
}

void Transcript::show(Stream stream, std::string_view text) {
  std::string& open = open_lines_.at(static_cast<std::size_t>(stream));
  const std::string lines = output_.takes_open_lines() ? std::exchange(open, {}).append(text) : whole_lines(open, text);
  if (!lines.empty()) output_.write(request_.job, stream, lines);
}

void Transcript::close(RunResult& result) {
  for (const Stream stream : {Stream::out, Stream::err}) {
    if (!open_lines_.at(static_cast<std::size_t>(stream)).empty()) show(stream, "\n");
  }
  live_->close(result);
}

std::string label_step(const ast::Step& step) {
  if (const auto* call = std::get_if<ast::Call>(&step.value)) return call->name;
  if (const auto* file = std::get_if<ast::RunFile>(&step.value)) return "%" + file->path;
  return std::holds_alternative<ast::Shell>(step.value) ? "shell" : describe_step(step);
}

std::string tidy_detail(std::string detail) { return clipped(ast::cut_urls(one_line(std::move(detail))), 500); }

}  // namespace sched::runtime
