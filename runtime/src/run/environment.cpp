#include "run/environment.hpp"

#include <system_error>
#include <utility>

#include "sched/os/account.hpp"

namespace sched::runtime {
namespace {

Environment read_environment(const Scope& scope) try {
  std::vector<std::string> faults;
  const auto account = account_to_switch_to(scope.user);
  Variables variables = scope.env.with_files_read(faults, account.get());
  return {account, std::move(variables), faults.empty() ? "" : faults.front()};
} catch (const std::exception& no_account) {
  return {.fault = no_account.what(), .usable = false};
}

}  // namespace

void EnvironmentReader::read(const std::shared_ptr<const Scope>& scope, std::weak_ptr<Handler> handler) {
  const auto [entry, is_idle] = next_.try_emplace(scope.get());
  Handlers& handlers = entry->second;
  if (handlers.size() == handlers.capacity()) std::erase_if(handlers, [](const auto& one) { return one.expired(); });
  handlers.push_back(std::move(handler));
  if (is_idle) read_next(scope);
}

void EnvironmentReader::read_next(const std::shared_ptr<const Scope>& scope) {
  const auto deliver = [this, scope, mailbox = mailbox_,
                        handlers = std::exchange(next_.at(scope.get()), {})](const Environment& environment) {
    mailbox->post([this, scope, handlers, environment] {
      for (const auto& weak : handlers) {
        if (const auto handler = weak.lock()) (*handler)(environment);
      }
      if (next_.at(scope.get()).empty()) {
        next_.erase(scope.get());
      } else {
        read_next(scope);
      }
    });
  };
  try {
    threads_.submit([scope, deliver] { deliver(read_environment(*scope)); });
  } catch (const std::system_error& no_thread) {
    deliver({.fault = std::string{"cannot read its account and variables: "} + no_thread.what(), .usable = false});
  }
}

}  // namespace sched::runtime
