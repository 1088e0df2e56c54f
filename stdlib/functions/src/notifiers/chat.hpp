// `notify`: a message for the incoming webhook of Slack, Mattermost or Discord.
#pragma once

#include "sched/runtime/registry.hpp"

namespace sched::functions {

[[nodiscard]] ast::HttpRequest chat_request(const runtime::Step& step);

}  // namespace sched::functions
