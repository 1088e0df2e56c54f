// What a request is. To add one, write a Handler and give it a Route in routes.cpp.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include "sched/control/client.hpp"
#include "sched/plan/plan.hpp"
#include "scheduler_view.hpp"

namespace sched::control {

using Status = runtime::CommandResult::Status;

/// What a caller may do. Each includes those before it.
enum class Access : std::uint8_t {
  read,
  steer,  ///< Change jobs, but introduce no command: the most that a token gives.
  owner,
};

/// Ends a request with this closing line.
struct Rejection : std::exception {
  explicit Rejection(std::string message, std::string hint = {}, Status status = Status::refused)
      : closing{static_cast<int>(status), std::move(message), std::move(hint)} {}
  /// For faults in a text, with their places. `faults` is not empty.
  explicit Rejection(Reports faults);
  [[nodiscard]] const char* what() const noexcept override { return closing.error.c_str(); }

  Closing closing;
};

/// The string in the member `key`, which is `value`. Any other kind but null is a Rejection.
[[nodiscard]] std::optional<std::string> text_of(const JsonValue& value, std::string_view key);
/// An unknown name is a Rejection.
[[nodiscard]] Zone zone_named(const std::optional<std::string>& name, const SchedulerContext& context,
                              const Zone& otherwise);

/// A request's members. One of the wrong kind is a Rejection; a null is as good as absent.
class Request {
 public:
  Request(SchedulerView& view, JsonValue json, Access access, std::stop_token stop)
      : view_{view}, json_{std::move(json)}, access_{access}, stop_{std::move(stop)} {}

  /// The scheduler's, as it was when this was first asked.
  [[nodiscard]] const SchedulerContext& context() const {
    return context_ ? *context_ : context_.emplace(view_.context());
  }
  [[nodiscard]] Access access() const { return access_; }
  /// Requested when the client has gone or the scheduler is ending.
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }
  /// Ends a long request, by a Rejection, once nobody waits for it.
  void check_wanted() const;
  /// Waits for the result. In a cluster, the job's node must take the command by the request's `deadline`.
  [[nodiscard]] runtime::CommandResult submit(runtime::Command command) const;
  /// Ends the request, by a Rejection, unless the command was done.
  void check_done(const runtime::CommandResult& result) const;

  [[nodiscard]] const JsonValue& operator[](std::string_view key) const { return json_[key]; }
  [[nodiscard]] bool has(std::string_view key) const { return !json_[key].null(); }
  [[nodiscard]] std::optional<std::string> optional_text(std::string_view key) const {
    return text_of(json_[key], key);
  }
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view key, std::int64_t least, std::int64_t most) const;
  [[nodiscard]] bool flag(std::string_view key) const;
  /// `purpose` names it in a refusal: `a pause`.
  [[nodiscard]] std::optional<Duration> length(std::string_view key, std::string_view purpose,
                                               Duration least = {}) const;
  /// Until its `deadline`, if it has one.
  [[nodiscard]] std::optional<Duration> time_left() const;
  /// The zone that `zone` names, else `otherwise`.
  [[nodiscard]] Zone zone(const Zone& otherwise) const {
    return zone_named(optional_text("zone"), context(), otherwise);
  }
  /// As `plan::read_moment` reads it.
  [[nodiscard]] std::optional<Instant> moment(std::string_view key, const Zone& zone, Instant now,
                                              plan::Side side = plan::Side::ahead, bool end_of_day = false) const;
  /// `from` and `until`, which look back, but for an `until` that would then come first: that is the next after `from`.
  [[nodiscard]] std::pair<std::optional<Instant>, std::optional<Instant>> past_span(const Zone& zone,
                                                                                    Instant now) const;
  /// The names in `jobs`.
  [[nodiscard]] std::vector<std::string> names() const;
  /// The job that `job` names, else all jobs, by name.
  [[nodiscard]] std::vector<runtime::JobStatus> job_or_all() const;

 private:
  SchedulerView& view_;
  mutable std::optional<SchedulerContext> context_;
  JsonValue json_;
  Access access_;
  std::stop_token stop_;
};

/// The lines of a reply. No item has a member `status`: that marks the closing line.
class Reply {
 public:
  explicit Reply(const Sink& sink) : sink_{sink} {}

  /// Throws a Rejection once nobody is listening.
  void item(const JsonLine& json);
  /// Sends the items so far at once. It throws as `item` does.
  void flush();
  /// For the closing line of a request that is answered all the same, as `status` is when the scheduler is down.
  void fail() { closing_.status = static_cast<int>(Status::failed); }
  void warn(Reports warnings) { closing_.reports = std::move(warnings); }
  /// There is another page, after this name.
  void more_after(std::string name) { closing_.after = std::move(name); }

  /// For `dispatch`.
  void reject(const Rejection& rejection) { closing_ = rejection.closing; }
  Status close();

 private:
  const Sink& sink_;
  std::string pending_;
  Closing closing_;
};

/// May throw: a Rejection closes the reply as it says, and any other exception closes it as `failed`.
using Handler = void(SchedulerView&, const Request&, Reply&);

/// It routes a request, and describes it for OpenAPI with types as shapes.d.ts writes them.
struct Route {
  std::string_view name;  ///< The value of the member `request`.
  Handler* handler = nullptr;
  Access needs = Access::owner;
  std::string_view summary;
  std::string_view members;
  std::string_view item;
};

[[nodiscard]] std::span<const Route> routes();

struct Caller {
  Access access = Access::owner;
  std::stop_token stop;
  std::string_view request;  ///< If it is not empty, it stands for that member.
};

/// How a request ended, for the connection that carried it.
struct Dispatched {
  enum class Fault : std::uint8_t { none, garbled, unknown, forbidden };
  Status status = Status::done;
  Fault fault = Fault::none;
};

/// Answers any bytes by one of `routes`.
Dispatched dispatch(SchedulerView& view, const Caller& caller, std::string_view text, const Sink& sink);

/// A client's text, fit to be quoted in a message: printable, and clipped if it is long.
[[nodiscard]] std::string excerpt(std::string_view text);

}  // namespace sched::control
