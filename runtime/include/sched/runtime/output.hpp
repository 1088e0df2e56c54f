// Where jobs' output goes while they run.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace sched::runtime {

enum class Stream : std::uint8_t { out, err };

/// A line that grows past this is broken.
inline constexpr std::size_t longest_line = std::size_t{1} << 20;
/// The whole lines that `open` and then `text` make. What is left of the last stays in `open`.
[[nodiscard]] std::string whole_lines(std::string& open, std::string_view text);

/// Called on the reactor, so it must not block. A host that wants the output for itself overrides `write` alone.
class Output {
 public:
  virtual ~Output() = default;

  /// One or more whole lines, each with its line break. Any bytes, not only UTF-8.
  virtual void write(std::string_view job, Stream stream, std::string_view lines) = 0;

  /// Whether `write` also takes a line that has not ended, as from `prin`.
  [[nodiscard]] virtual bool takes_open_lines() const { return false; }

  /// True asks a writer that can wait to do so, until `resume` is called: once, on any thread.
  [[nodiscard]] virtual bool hold_back(Stream /*stream*/, const std::function<void()>& /*resume*/) { return false; }
};

}  // namespace sched::runtime
