// Keeps what a host's callbacks throw from ending the process or the loop.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "sched/runtime/output.hpp"

namespace sched::embed {

/// What `callback` threw, if it did.
template <class Callback>
[[nodiscard]] std::optional<std::string> thrown_by(const Callback& callback) {
  try {
    callback();
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "something that is no std::exception";
  }
}

/// A host's Output. A call that throws is reported, and counts as having taken its lines.
class GuardedOutput final : public runtime::Output {
 public:
  GuardedOutput(runtime::Output* host, std::function<void(const std::string&)> report)
      : host_{host}, report_{std::move(report)} {}

  void write(std::string_view job, runtime::Stream stream, std::string_view lines) override {
    guard([&] { host_->write(job, stream, lines); });
  }
  [[nodiscard]] bool takes_open_lines() const override {
    bool takes = false;
    guard([&] { takes = host_->takes_open_lines(); });
    return takes;
  }
  [[nodiscard]] bool hold_back(runtime::Stream stream, const std::function<void()>& resume) override {
    bool holds = false;
    guard([&] { holds = host_->hold_back(stream, resume); });
    return holds;
  }

 private:
  void guard(const auto& call) const {
    if (const auto thrown = thrown_by(call)) report_("the host's output threw: " + *thrown);
  }

  runtime::Output* host_;
  std::function<void(const std::string&)> report_;
};

}  // namespace sched::embed
