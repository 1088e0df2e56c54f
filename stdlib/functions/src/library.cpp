#include "sched/functions/library.hpp"

#include <filesystem>
#include <set>

#include "built_ins.hpp"
#include "host_step.hpp"
#include "http/transfers.hpp"
#include "notifiers/notifiers.hpp"
#include "process/process_step.hpp"
#include "sched/os/url.hpp"

namespace sched::functions {
namespace {

/// A host may change its working folder.
std::string absolute_location(const std::string& state) {
  std::error_code no_working_folder;
  return state == memory_state || is_url(state) ? state : std::filesystem::absolute(state, no_working_folder).string();
}

}  // namespace

std::size_t default_max_running() { return DescriptorBudget::of_this_process().runs; }

struct Library::Parts {
  runtime::Registry& registry;
  Services services;
  bool reap_orphans = false;
  ProcessSteps processes{services, reap_orphans};
  FileWaits files{services};
  Transfers transfers{services};
  runtime::ThreadPool host_pool{};
  std::mutex names_mutex;
  std::set<std::string, NameOrder> host_names;
};

Library::Library(runtime::Reactor& reactor, runtime::Clock& clock, runtime::Registry& registry, runtime::Output& output,
                 const Settings& settings)
    : parts_(new Parts{
          registry, {reactor, clock, output, settings.log, absolute_location(settings.state)}, settings.reap_orphans}) {
  using runtime::Registry;
  using runtime::Step;
  ProcessSteps& processes = parts_->processes;
  Transfers& transfers = parts_->transfers;
  registry.define(Registry::process, [&](Step& step) { return processes.start(step, prepare_launch(step)); });
  registry.define(Registry::request,
                  [&](Step& step) { return transfers.start(step, std::get<ast::HttpRequest>(step.syntax().value)); });
  registry.define(
      "notify", [&](Step& step) { return transfers.start(step, chat_request(step)); }, Registry::Role::notifier);
  registry.define(
      "mail", [&](Step& step) { return processes.start(step, mail_launch(step)); }, Registry::Role::notifier);
  registry.define(callable_step, [this](Step& step) {
    const auto& callable = std::any_cast<const SharedHostFunction&>(step.request().scope().callable);
    return start_host_step(step, callable, parts_->services, parts_->host_pool);
  });
  define_built_ins(registry, clock, parts_->files, settings.submit);
}

Library::~Library() { parts_->services.mailbox->close(); }

void Library::define(const std::string& name, HostFunction function) {
  parts_->registry.define(
      name, [this, shared = std::make_shared<const HostFunction>(std::move(function))](runtime::Step& step) {
        return start_host_step(step, shared, parts_->services, parts_->host_pool);
      });
  const std::scoped_lock lock{parts_->names_mutex};
  parts_->host_names.insert(name);
}

void Library::renew_lease(std::int64_t id, runtime::SteadyTime until) {
  parts_->processes.guard().set_lease(id, until);
}

std::vector<std::string> Library::host_functions() const {
  const std::scoped_lock lock{parts_->names_mutex};
  return {parts_->host_names.begin(), parts_->host_names.end()};
}

}  // namespace sched::functions
