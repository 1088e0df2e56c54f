#include "sched/functions/library.hpp"

#include <filesystem>
#include <limits>
#include <set>

#include "built_ins.hpp"
#include "host_step.hpp"
#include "http/transfers.hpp"
#include "notifiers/chat.hpp"
#include "notifiers/mail.hpp"
#include "process/process_step.hpp"
#include "sched/os/url.hpp"

namespace sched::functions {
namespace {

/// Warns once a minute at most.
auto shortage_reporter(const runtime::Clock& clock, const runtime::Log& log) {
  return [&clock, log, next = runtime::SteadyTime::min()](const std::string& cause) mutable {
    if (!log || clock.steady() < next) return;
    next = clock.steady() + std::chrono::minutes{1};
    const std::string message = "steps are waiting for room to start: " + cause + " (see ulimit)";
    log({.kind = runtime::Event::Kind::warning, .at = clock.now(), .message = message});
  };
}

/// A host may change its working folder.
std::string absolute_location(const std::string& state) {
  std::error_code no_working_folder;
  return state == memory_state || is_url(state) ? state : std::filesystem::absolute(state, no_working_folder).string();
}

}  // namespace

std::size_t default_max_running() { return DescriptorBudget::of_this_process().runs; }

struct Library::Parts {
  Parts(runtime::Registry& functions, Services shared, const Settings& settings)
      : registry(functions),
        services(std::move(shared)),
        processes(services, settings.reap_orphans),
        files(services, settings.log) {}

  runtime::Registry& registry;
  Services services;
  ProcessSteps processes;
  FileWaits files;
  Transfers transfers{services};
  Pool host_pool{std::numeric_limits<std::size_t>::max()};
  std::mutex names_mutex;
  std::set<std::string, NameOrder> host_names;
};

Library::Library(runtime::Reactor& reactor, runtime::Clock& clock, runtime::Registry& registry, runtime::Output& output,
                 const Settings& settings)
    : parts_(
          std::make_unique<Parts>(registry,
                                  Services{reactor, clock, output, runtime::make_system_clock(reactor),
                                           std::make_shared<Mailbox>(reactor), DescriptorBudget::of_this_process(),
                                           absolute_location(settings.state), shortage_reporter(clock, settings.log)},
                                  settings)) {
  using Kind = runtime::Registry::Kind;
  registry.define(Kind::process, [this](runtime::Step& step) {
    return parts_->processes.start(step, prepare_launch(step, parts_->services.state));
  });
  registry.define(Kind::request, [this](runtime::Step& step) {
    return parts_->transfers.start(step, std::get<ast::HttpRequest>(step.syntax().value));
  });
  const auto notify = [this](runtime::Step& step) { return parts_->transfers.start(step, chat_request(step)); };
  const auto mail = [this](runtime::Step& step) {
    return parts_->processes.start(step, mail_launch(step, parts_->services.state));
  };
  registry.define("notify", notify, runtime::Registry::Role::notifier);
  registry.define("mail", mail, runtime::Registry::Role::notifier);
  registry.define(std::string{callable_step}, [this](runtime::Step& step) {
    const auto& callable = std::any_cast<const SharedHostFunction&>(step.request().spec->task->scope->callable);
    return make_host_step([callable](const Call& call) { (*callable)(call); }, parts_->services,
                          parts_->host_pool)(step);
  });
  define_built_ins(registry, clock, parts_->files, settings.submit);
}

Library::~Library() { parts_->services.mailbox->close(); }

void Library::define(const std::string& name, HostFunction function) {
  parts_->registry.define(name, make_host_step(std::move(function), parts_->services, parts_->host_pool));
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
