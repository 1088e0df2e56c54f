#include "run/transcript.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sched/ast/print.hpp"
#include "sched/text/clip.hpp"

namespace sched::runtime {
namespace {

constexpr std::size_t head_bytes = kept_output_bytes / 2;
constexpr std::size_t tail_bytes = kept_output_bytes - head_bytes;
constexpr std::size_t omission_note_bytes = 64;

}  // namespace

void Transcript::keep(std::string_view bytes) {
  bytes_ += bytes.size();
  const std::size_t for_head = std::min(bytes.size(), head_bytes - head_.size());
  head_.append(bytes.substr(0, for_head));
  bytes.remove_prefix(for_head);
  if (bytes.size() >= tail_bytes) {
    tail_.assign(bytes.substr(bytes.size() - tail_bytes));
    return;
  }
  if (tail_.size() >= 2 * tail_bytes) tail_.erase(0, tail_.size() - tail_bytes);
  tail_.append(bytes);
}

void Transcript::show(Stream stream, std::string_view text) {
  std::string& open = open_lines_.at(static_cast<std::size_t>(stream));
  const std::size_t now = text.ends_with('\n') || output_.takes_open_lines() ? text.size() : text.rfind('\n') + 1;
  if (now > 0) {
    output_.write(job_, stream, open.empty() ? text.substr(0, now) : open.append(text.substr(0, now)));
    open.clear();
  }
  open.append(text.substr(now));
  if (open.size() >= longest_line) end_line(stream);
}

void Transcript::end_line(Stream stream) {
  if (!open_lines_.at(static_cast<std::size_t>(stream)).empty()) show(stream, "\n");
}

void Transcript::record(StepRecord step) {
  if (steps_.size() == kept_steps) steps_.erase(steps_.begin() + kept_steps / 2);
  steps_.push_back(std::move(step));
}

void Transcript::close(RunResult& result) {
  end_line(Stream::out);
  end_line(Stream::err);
  if (bytes_ > kept_output_bytes) {
    head_.resize(character_start(head_, head_.size() - 1));
    tail_.erase(0, character_start(tail_, tail_.size() - (tail_bytes - omission_note_bytes)));
    head_ += fmt::format("\n[... {} bytes left out ...]\n", bytes_ - head_.size() - tail_.size());
  }
  result.output = std::move(head_.append(tail_));
  result.steps = std::move(steps_);
}

std::string describe_step(const ast::Step& step) { return clipped(ast::print_redacted(step), 200); }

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
