#include "sched/job/alerting.hpp"

#include <algorithm>

namespace sched {

bool notifies(const Task& task) {
  if (!task.on_failure) return false;
  const auto action = task.action();
  const auto called = functions_called(*action->options.on_failure, *task.scope->functions);
  return std::ranges::any_of(called, [](const auto& call) {
    return call.second == nullptr && (same_name(call.first, "notify") || same_name(call.first, "mail"));
  });
}

std::vector<std::string> mail_addresses(std::string_view list) {
  constexpr std::size_t longest = 254;
  // To sendmail, `-` begins an option, `|` a command and `/` a file.
  const auto is_plain = [](std::string_view address) {
    const auto fits = [](unsigned char c) {
      return c > ' ' && c != 0x7f &&
             std::string_view{"\"(),:;<>[\\]|"}.find(static_cast<char>(c)) == std::string_view::npos;
    };
    return address.size() <= longest && address.find_first_of("-/@") != 0 && std::ranges::all_of(address, fits);
  };
  std::vector<std::string> addresses;
  while (!list.empty()) {
    const std::string_view address = list.substr(0, list.find_first_of(", "));
    if (!is_plain(address)) return {};
    if (!address.empty()) addresses.emplace_back(address);
    list.remove_prefix(std::min(address.size() + 1, list.size()));
  }
  return addresses;
}

}  // namespace sched
