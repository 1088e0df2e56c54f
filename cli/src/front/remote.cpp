#include "remote.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <ranges>
#include <stdexcept>

#include "common/handover.hpp"
#include "common/inputs.hpp"
#include "sched/os/process.hpp"
#include "sched/os/url.hpp"
#include "sched/text/elapsed.hpp"

namespace sched::cli {
namespace {

constexpr Option pick_plan_option{"--plan", "PLAN", "The scheduler of this plan (default: the only one)", true};
constexpr Option pick_state_option{"--state", "FILE|URL", "The scheduler that keeps this state"};

/// `sched-run answer` on the other end of a socket: it holds the code that reads a store.
class Answerer {
 public:
  Answerer() {
    auto [ours, theirs] = open_socket_pair();
    socket_ = std::move(ours);
    fcntl(theirs.get(), F_SETFL, 0);  // Its standard streams block.
    std::string program = runner_path();
    std::string command = "answer";
    const std::array<char*, 3> words{program.data(), command.data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDOUT_FILENO);
    const int error = posix_spawn(&pid_, program.c_str(), &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw_errno("cannot start " + program, error);
  }
  Answerer(const Answerer&) = delete;
  Answerer& operator=(const Answerer&) = delete;

  ~Answerer() {
    if (!answered_) kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  control::Closing ask(const std::string& lines, std::optional<Duration> timeout, const TakeLine& take) {
    control::Closing closing = control::exchange(socket_, lines, timeout, take);
    answered_ = true;
    return closing;
  }

 private:
  Descriptor socket_;
  pid_t pid_ = 0;
  bool answered_ = false;
};

[[noreturn]] void refuse_several(const std::vector<control::Sighting>& running) {
  std::string hint = "pick one with --plan or --state";
  for (const auto& [identity, socket, pid] : running) {
    std::string options;
    for (const std::string& plan : identity.plans) options += fmt::format(" --plan {}", printable(plan));
    hint += fmt::format("\n    process {}:{} --state {}", pid, options, printable(identity.state));
  }
  refuse(fmt::format("{} schedulers are running: which one?", running.size()), hint);
}

}  // namespace

std::vector<Option> with_remote_options(std::vector<Option> own) {
  own.insert(own.end(), {pick_plan_option, pick_state_option, json_option});
  return own;
}

TakeLine parsed(TakeItem take) {
  return [take = std::move(take)](std::string_view line) {
    const auto item = JsonValue::parse(line);
    if (!item) throw std::runtime_error{"the scheduler's reply is not JSON"};
    take(*item);
  };
}

std::string readable_time(std::string iso) {
  std::ranges::replace(iso, 'T', ' ');
  return iso;
}

std::string readable_duration(const JsonValue& seconds) {
  if (seconds.null()) return {};
  return elapsed_text(std::chrono::round<std::chrono::microseconds>(std::chrono::duration<double>{seconds.fraction}));
}

std::string joined(const JsonValue& list) {
  return fmt::format("{}", fmt::join(std::views::transform(list.items, &JsonValue::text), ", "));
}

std::string own_zone(const Arguments& arguments) {
  return std::string{settings_from(arguments, plan::Settings::Purpose::preview).zone.name()};
}

JsonLine params_json(const Arguments& arguments) {
  JsonLine params;
  for (const ast::Param& param : params_given(arguments)) params.bytes(param.name, param.value.text);
  return params;
}

JsonLine request_named(std::string_view name, const Arguments& arguments, std::initializer_list<Option> options) {
  JsonLine request = JsonLine{}.text("request", name);
  for (const Option& option : options) {
    std::string key{option.name.substr(2)};
    std::ranges::replace(key, '-', '_');
    if (const auto value = arguments.value(option))
      option.value.empty() ? request.boolean(key, true) : request.bytes(key, *value);
  }
  return request;
}

JsonLine job_request(std::string_view name, const Arguments& arguments, std::initializer_list<Option> options) {
  JsonLine request = request_named(name, arguments, options);
  return arguments.words.empty() ? request : request.bytes("job", arguments.words.front());
}

Remote::Remote(control::Sighting sighting, std::string location)
    : sighting_{std::move(sighting)}, location_{location.empty() ? sighting_.identity.state : std::move(location)} {}

Remote Remote::chosen(const Arguments& arguments) {
  const auto typed = arguments.values(pick_plan_option);
  const std::vector<std::string> plans{typed.begin(), typed.end()};
  const auto state = arguments.value(pick_state_option);
  if (state && state->empty()) refuse("--state needs a value: FILE|URL");
  std::vector<control::Sighting> found = control::discover(plans, state);
  if (found.empty()) throw std::runtime_error{"no scheduler is running, and none has run"};
  if (found.size() > 1) refuse_several(found);
  Remote remote{std::move(found.front()), state.value_or("")};
  for (const std::string& plan : plans) {
    if (!remote.exists() && !path_exists(plan)) refuse(fmt::format("--plan: there is no '{}'", plan));
  }
  // A long history is read apart from the scheduler, where it would swell the process.
  constexpr std::uint64_t long_history = 10'000;
  if (arguments.number(runs_option) > long_history && !is_url(remote.location_) && remote.has_state()) {
    remote.sighting_.socket.clear();
  }
  return remote;
}

bool Remote::has_state() const {
  if (location_ == memory_state) return false;
  return is_url(location_) || access(location_.c_str(), F_OK) == 0 || errno != ENOENT;
}

bool Remote::exists() const { return !sighting_.socket.empty() || has_state(); }

control::Closing Remote::ask(const JsonLine& request, const TakeLine& take, std::optional<Duration> timeout) const {
  if (!sighting_.socket.empty()) {
    const Descriptor socket = control::connect_to(sighting_.socket);
    if (socket) return control::exchange(socket, request.line(), timeout, take);
  }
  if (location_ == memory_state) {
    throw std::runtime_error{"the scheduler is not running, and it kept its state in memory"};
  }
  if (!has_state()) {
    throw std::runtime_error{fmt::format("the scheduler is not running, and there is no state at {}", location_)};
  }
  // Not as an argument, where other users could read a password.
  return Answerer{}.ask(sighting_.identity.json().bytes("location", location_).line() + request.line(), timeout, take);
}

Exit conclude(const control::Closing& closing, const Arguments& arguments) {
  print_reports(closing.reports, arguments.json());
  if (!closing.error.empty() && !has_errors(closing.reports)) {
    print_reports(Reports{remark(Severity::error, closing.error, closing.hint)}, arguments.json());
  }
  return static_cast<Exit>(closing.status);
}

TakeLine shown(const Arguments& arguments, TakeItem show) {
  if (!arguments.json()) return parsed(std::move(show));
  return [](std::string_view line) {
    print(line);
    print("\n");
  };
}

Exit relay(const Arguments& arguments, const JsonLine& request, TakeItem show, std::string_view if_none,
           bool unhurried) {
  bool any = false;
  const auto take = [&, show_line = shown(arguments, std::move(show))](std::string_view line) {
    any = true;
    show_line(line);
    if (unhurried) flush_output();
  };
  const auto timeout = unhurried ? std::nullopt : std::optional{Remote::default_timeout};
  const Exit status = conclude(Remote::chosen(arguments).ask(request, take, timeout), arguments);
  if (!any && status == Exit::fine && !arguments.json() && !if_none.empty()) print_error(fmt::format("{}\n", if_none));
  return status;
}

Exit tabulate(const Arguments& arguments, const JsonLine& request, std::vector<std::string_view> headings,
              void (*add_row)(Table&, const JsonValue&), std::string_view if_none) {
  Table table{std::move(headings)};
  const Exit status = relay(arguments, request, [&](const JsonValue& item) { add_row(table, item); }, if_none);
  table.show();
  return status;
}

}  // namespace sched::cli
