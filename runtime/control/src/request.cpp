#include "request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "handlers.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/plan/plan.hpp"
#include "sched/text/clip.hpp"

namespace sched::control {
namespace {

[[noreturn]] void reject_member(std::string_view key, std::string_view wanted) {
  throw Rejection{fmt::format("'{}' must be {}", key, wanted)};
}

[[noreturn]] void reject_unheard() { throw Rejection{"the client has gone", {}, Status::failed}; }

/// Work on a phrase cannot be interrupted. So its length is limited, and one is taken at a time: a stop then waits for
/// one at most, and the rest of the processors are left to the jobs.
std::unique_lock<std::mutex> await_phrase_turn(const Request& request, std::string_view member) {
  constexpr std::ptrdiff_t longest_phrase = 4000;
  static std::mutex mutex;
  const auto phrase = request.optional_text(member);
  if (!phrase) return {};
  if (std::ranges::count_if(*phrase, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; }) > longest_phrase) {
    reject_member(member, fmt::format("{} characters at most", longest_phrase));
  }
  std::unique_lock turn{mutex};
  request.check_wanted();
  return turn;
}

/// To a token, the owner's requests do not exist.
const Route& find_route(const std::string& name, Access access) {
  std::vector<std::string_view> names;
  for (const Route& route : routes()) {
    if (route.needs == Access::owner && access != Access::owner) continue;
    if (route.name == name) return route;
    names.push_back(route.name);
  }
  throw Rejection{fmt::format("unknown request '{}'", excerpt(name)), did_you_mean(name, names)};
}

}  // namespace

std::string excerpt(std::string_view text) { return printable(clipped(text, 200)); }

Rejection::Rejection(Reports faults) {
  const auto error = std::ranges::find(faults, Severity::error, &Report::severity);
  const Report& cause = error != faults.end() ? *error : faults.front();
  closing = {static_cast<int>(Status::refused), cause.message, cause.hint, std::move(faults)};
}

void Request::check_wanted() const {
  if (stop_.stop_requested()) reject_unheard();
}

runtime::CommandResult Request::submit(runtime::Command command) const {
  command.timeout = time_left();
  std::vector<runtime::Command> one;
  one.push_back(std::move(command));
  return std::move(view_.submit(std::move(one), stop_).front());
}

void Request::check_done(const runtime::CommandResult& result) const {
  if (result.status == Status::done) return;
  Rejection rejection =
      has_errors(result.reports) ? Rejection{result.reports} : Rejection{result.message, {}, result.status};
  if (has("jobs")) rejection.closing.index = result.fault;
  throw Rejection{std::move(rejection)};
}

std::optional<std::string> text_of(const JsonValue& value, std::string_view key) {
  auto text = value.bytes();
  if (!text && !value.null()) reject_member(key, "a string");
  return text;
}

std::string Request::text(std::string_view key) const {
  auto text = optional_text(key);
  if (!text) throw Rejection{fmt::format("the request needs '{}'", key)};
  return *std::move(text);
}

std::optional<std::int64_t> Request::number(std::string_view key, std::int64_t least, std::int64_t most) const {
  const JsonValue& value = json_[key];
  if (value.null()) return std::nullopt;
  if (value.kind != JsonValue::Kind::number || value.number < least || value.number > most) {
    reject_member(key, fmt::format("a whole number from {} to {}", least, most));
  }
  return value.number;
}

std::optional<Duration> Request::length(std::string_view key, std::string_view purpose, Duration least) const {
  const auto text = optional_text(key);
  if (!text) return std::nullopt;
  Diagnostics faults;
  if (const auto length = grammar::parse_duration(*text, faults); length >= least) return length;
  throw Rejection{fmt::format("'{}' is no length for {}", excerpt(*text), purpose), "write it as 90s, 30mn, 2h or 3d"};
}

std::optional<Duration> Request::time_left() const {
  const auto deadline = number("deadline", 0, Duration{std::chrono::years{10'000}}.count());
  return deadline ? std::optional{Instant{Duration{*deadline}} - view_.now()} : std::nullopt;
}

bool Request::flag(std::string_view key) const {
  const JsonValue& value = json_[key];
  if (!value.null() && value.kind != JsonValue::Kind::boolean) reject_member(key, "true or false");
  return value.number != 0;
}

Zone zone_named(const std::optional<std::string>& name, const SchedulerContext& context, const Zone& otherwise) {
  if (!name) return otherwise;
  if (auto zone = context.zones->find(*name)) return *std::move(zone);
  throw Rejection{fmt::format("unknown time zone '{}'", excerpt(*name)), context.zones->suggest(excerpt(*name))};
}

std::optional<Instant> Request::moment(std::string_view key, const Zone& zone, Instant now, plan::Side side,
                                       bool end_of_day) const {
  auto text = optional_text(key);
  if (!text) return std::nullopt;
  Reports reports;
  const auto instant =
      plan::read_moment({fmt::format("<{}>", key), *std::move(text)}, zone, now, end_of_day, reports, side);
  if (!instant) throw Rejection{std::move(reports)};
  return instant;
}

std::pair<std::optional<Instant>, std::optional<Instant>> Request::past_span(const Zone& zone, Instant now) const {
  const auto from = moment("from", zone, now, plan::Side::past);
  const auto until = moment("until", zone, now, plan::Side::past, true);
  if (!until || until >= from) return {from, until};
  // Any further, and the two were more likely swapped.
  const auto later = moment("until", zone, *from, plan::Side::future, true);
  return {from, later >= from && later < *from + std::chrono::months{6} ? later : until};
}

std::vector<std::string> Request::names() const {
  const JsonValue& list = json_["jobs"];
  if (list.kind != JsonValue::Kind::list) reject_member("jobs", "a list of names");
  std::vector<std::string> names;
  for (const JsonValue& item : list.items) {
    auto name = item.bytes();
    if (!name) reject_member("jobs", "a list of names");
    names.push_back(*std::move(name));
  }
  return names;
}

std::vector<runtime::JobStatus> Request::job_or_all() const {
  std::vector<runtime::JobStatus> jobs = has("job") ? std::vector{view_.job(text("job"))} : view_.jobs();
  std::ranges::sort(jobs, NameOrder{}, &runtime::JobStatus::name);
  return jobs;
}

void Reply::item(const JsonLine& json) {
  constexpr std::size_t piece_bytes = std::size_t{32} << 10;
  pending_ += json.line();
  if (pending_.size() >= piece_bytes) flush();
}

void Reply::flush() {
  const bool heard = sink_(pending_);
  pending_.clear();
  if (!heard) reject_unheard();
}

Status Reply::close() {
  sink_(pending_ + closing_.line());
  return static_cast<Status>(closing_.status);
}

Dispatched dispatch(SchedulerView& view, const Caller& caller, std::string_view text, const Sink& sink) {
  using Fault = Dispatched::Fault;
  Reply reply{sink};
  Fault at_stake = Fault::garbled;
  try {
    if (text.size() > most_request_bytes) {
      throw Rejection{fmt::format("a request can be {} MiB at most", most_request_bytes >> 20U)};
    }
    auto json = JsonValue::parse(text);
    if (!json || json->kind != JsonValue::Kind::object) throw Rejection{"a request must be one JSON object"};
    const Request request{view, *std::move(json), caller.access, caller.stop};
    at_stake = Fault::unknown;
    const Route& route =
        find_route(caller.request.empty() ? request.text("request") : std::string{caller.request}, caller.access);
    at_stake = Fault::forbidden;
    if (caller.access < route.needs) throw Rejection{"this token only reads"};
    at_stake = Fault::none;
    view.await_start(caller.stop);
    const bool explains_schedule = route.name == "explain" && request.has("schedule");
    const auto turn = await_phrase_turn(request, explains_schedule ? "schedule" : "phrase");
    // A frozen scheduler finds, when it wakes, the requests that their senders have long given up.
    if (request.time_left().value_or(Duration{}) < Duration{})
      throw Rejection{"the request reached the scheduler too late, and nothing was done", {}, Status::failed};
    route.handler(view, request, reply);
  } catch (const Rejection& rejection) {
    reply.reject(rejection);
  } catch (const std::exception& error) {
    reply.reject(Rejection{error.what(), {}, Status::failed});
  }
  return {reply.close(), at_stake};
}

}  // namespace sched::control
