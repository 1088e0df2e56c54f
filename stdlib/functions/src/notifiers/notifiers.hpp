// `notify` and `mail`, and what they say of a run.
#pragma once

#include <string>

#include "process/launch.hpp"

namespace sched::functions {

/// All of it is valid UTF-8, with no control character but the line feeds of `facts` and `output`.
struct Notice {
  /// Outside a hook, it tells that the run is going.
  explicit Notice(const runtime::RunRequest& request);

  std::string job;
  std::string event;   ///< In sched's own words: `failed`, `is overdue`.
  std::string facts;   ///< A line each: the run, the node, the due time and the cause.
  std::string output;  ///< Its end.
};

/// `notify`: a message for the incoming webhook of Slack, Mattermost or Discord.
[[nodiscard]] ast::HttpRequest chat_request(const runtime::Step& step);
/// `mail`: a message for the system's sendmail. Throws std::runtime_error for a bad address.
[[nodiscard]] Launch mail_launch(const runtime::Step& step);

}  // namespace sched::functions
