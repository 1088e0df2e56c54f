#include "sched/runtime/live_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <utility>

#include "sched/runtime/runner.hpp"
#include "sched/text/clip.hpp"

namespace sched::runtime {
namespace {

constexpr std::size_t head_bytes = kept_output_bytes / 2;
constexpr std::size_t tail_bytes = kept_output_bytes - head_bytes;
constexpr std::size_t omission_note_bytes = 64;
/// How far a follower may fall behind and lose nothing.
constexpr std::size_t window_bytes = std::size_t{4} << 20;
/// A follower copies so much at a time, under the lock.
constexpr std::size_t piece_bytes = std::size_t{64} << 10;
/// Of the steps that are going side by side, the oldest so many are shown.
constexpr std::size_t shown_going_steps = 10;

std::string omission_note(std::uint64_t bytes) { return fmt::format("\n[... {} bytes left out ...]\n", bytes); }

/// Leaves at least the last `size` bytes of both in `last`, and at most three times as many.
void append_to_last(std::string& last, std::string_view bytes, std::size_t size) {
  if (bytes.size() >= size) {
    last.assign(bytes.substr(bytes.size() - size));
    return;
  }
  if (last.size() >= 2 * size) last.erase(0, last.size() - size);
  last.append(bytes);
}

}  // namespace

std::string output_from(const RunResult& result, std::uint64_t offset) {
  const std::string_view kept = result.own_output();
  const std::uint64_t total = std::max<std::uint64_t>(result.output_bytes, kept.size());
  if (offset >= total) return {};
  if (total == kept.size()) return std::string{kept.substr(offset)};
  const std::size_t head = kept.rfind("\n[... ", head_bytes);
  const std::size_t note_end = kept.find("]\n", head);
  if (note_end == std::string_view::npos) return omission_note(total - offset);
  if (offset <= head) return std::string{kept.substr(offset)};
  const std::string_view tail = kept.substr(note_end + 2);
  const std::uint64_t wanted = total - offset;
  if (wanted <= tail.size()) return std::string{tail.substr(tail.size() - wanted)};
  return omission_note(wanted - tail.size()).append(tail);
}

void add_hook_output(RunResult& result, std::string_view output) {
  const std::size_t own = result.own_output().size();
  result.output.append(output);
  if (const std::size_t size = result.output.size(); size - own > kept_hook_bytes) {
    const std::size_t cut = character_start(result.output, size - kept_hook_bytes + omission_note_bytes) - own;
    result.output.replace(own, cut, "\n[... the hook's earlier output is left out ...]\n");
  }
  result.hook_bytes = static_cast<std::uint32_t>(result.output.size() - own);
}

/// The latest output, up to `bytes_`. It is under the run's lock.
struct LiveRun::Window {
  std::string bytes;
  std::condition_variable_any grown;
};

void LiveRun::keep(std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  bytes_ += bytes.size();
  if (const auto window = window_.lock()) {
    append_to_last(window->bytes, bytes, window_bytes);
    window->grown.notify_all();
  }
  const std::size_t for_head = std::min(bytes.size(), head_bytes - head_.size());
  head_.append(bytes.substr(0, for_head));
  append_to_last(tail_, bytes.substr(for_head), tail_bytes);
}

std::string LiveRun::kept_output() const {
  if (bytes_ <= kept_output_bytes) return head_ + tail_;
  std::string head = head_.substr(0, character_start(head_, head_.size() - 1));
  const std::string_view tail =
      std::string_view{tail_}.substr(character_start(tail_, tail_.size() - (tail_bytes - omission_note_bytes)));
  head += omission_note(bytes_ - head.size() - tail.size());
  head += tail;
  return head;
}

LiveRun::StepHandle LiveRun::begin_step(StepRecord step) {
  const std::scoped_lock lock(mutex_);
  return going_.insert(going_.end(), std::move(step));
}

void LiveRun::end_step(StepHandle step, StepRecord end) {
  const std::scoped_lock lock(mutex_);
  end.step = std::move(step->step);
  end.attempt = step->attempt;
  end.started = step->started;
  going_.erase(step);
  if (steps_.size() == kept_steps) make_room_for_step();
  steps_.push_back(std::move(end));
}

/// Drops the oldest step of the second half that succeeded. If all there failed, the one that decides this attempt
/// stays.
void LiveRun::make_room_for_step() {
  const auto middle = steps_.begin() + kept_steps / 2;
  auto dropped = std::ranges::find(middle, steps_.end(), Outcome::ok, &StepRecord::outcome);
  if (dropped == steps_.end()) {
    const auto decides = [this](const StepRecord& step) {
      return step.attempt == attempt_ && step.outcome != Outcome::ok;
    };
    dropped = std::ranges::find_if(steps_, decides) == middle ? middle + 1 : middle;
  }
  steps_.erase(dropped);
}

void LiveRun::begin_attempt(std::uint32_t attempt) {
  const std::scoped_lock lock(mutex_);
  attempt_ = attempt;
  retry_at_.reset();
  failure_.clear();
}

void LiveRun::await_retry(Timestamp at, std::string why) {
  const std::scoped_lock lock(mutex_);
  retry_at_ = at;
  failure_ = std::move(why);
}

void LiveRun::close(RunResult& result) {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  result.output = kept_output();
  result.output_bytes = bytes_;
  result.steps = std::move(steps_);
  if (const auto window = window_.lock()) window->grown.notify_all();
}

std::optional<RunResult> LiveRun::so_far(Timestamp now, bool with_output) const {
  const std::scoped_lock lock(mutex_);
  if (closed_) return std::nullopt;
  RunResult result{.attempt = attempt_,
                   .detail = failure_,
                   .output = with_output ? kept_output() : std::string{},
                   .steps = steps_,
                   .output_bytes = bytes_,
                   .retry_at = retry_at_};
  for (auto step = going_.begin(); step != going_.end() && result.steps.size() < steps_.size() + shown_going_steps;) {
    result.steps.emplace_back(*step++).ended = now;
  }
  return result;
}

std::optional<RunResult> LiveRun::checkpoint(Timestamp now) {
  changed_ = false;
  return so_far(now);
}

LiveRun::Follower::Follower(std::shared_ptr<LiveRun> run, std::uint64_t offset)
    : run_(std::move(run)), offset_(offset) {
  const std::scoped_lock lock(run_->mutex_);
  window_ = run_->window_.lock();
  if (!window_) run_->window_ = window_ = std::make_shared<Window>();
  earlier_ = output_from({.output = run_->kept_output(), .output_bytes = run_->bytes_}, offset);
  offset_ = std::max(offset, run_->bytes_);
}

std::string LiveRun::Follower::next(const std::stop_token& stop) {
  if (!earlier_.empty()) return std::exchange(earlier_, {});
  std::unique_lock lock(run_->mutex_);
  window_->grown.wait(lock, stop, [this] { return run_->bytes_ > offset_ || run_->closed_; });
  if (run_->bytes_ <= offset_) return {};
  const std::uint64_t first = run_->bytes_ - window_->bytes.size();
  if (offset_ < first) {
    // To the middle of the window, so that a slow reader is not given one note after another.
    const std::uint64_t resumed = first + (window_->bytes.size() / 2);
    return omission_note(resumed - std::exchange(offset_, resumed));
  }
  std::string piece = window_->bytes.substr(offset_ - first, piece_bytes);
  offset_ += piece.size();
  return piece;
}

}  // namespace sched::runtime
