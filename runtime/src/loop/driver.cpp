#include "loop/driver.hpp"

#include <asio/post.hpp>
#include <functional>

#include "loop/backfill_commands.hpp"
#include "sched/runtime/strand.hpp"

namespace sched::runtime {
namespace {

/// The least time between two commits that hold only the ends of runs.
constexpr Duration group_commit_interval{10};
constexpr Duration first_backoff{100};
constexpr Duration longest_backoff = std::chrono::seconds{2};

}  // namespace

Loop::Driver::Driver(Reactor& reactor, Clock& clock, Store& store, Runner& runner, Settings settings)
    : reactor_(reactor),
      clock_(clock),
      store_(store),
      settings_(std::move(settings)),
      runs_(agenda_, clock, runner, store.durable()) {}

void Loop::Driver::attach() {
  const auto renew = [this] { agenda_.change()->renew(); };
  const auto lose = [this] {
    agenda_.change()->share.lose_lease();
    runs_.stop_all(Run::Force::kill, "this node lost its lease");
  };
  reactor_.post(guarded([this, renew, lose] {
    clock_.on_alarm(guarded([this] {
      alarm_rang_ = true;
      pump();
    }));
    if (const auto length = store_.lease()) lease_.emplace(clock_, *length, renew, lose);
  }));
  store_.watch(renew);
}

void Loop::Driver::detach() {
  store_.watch([] {});
  {
    const std::scoped_lock lock(threads_mutex_);
    stopping_.request_stop();
  }
  for (auto* thread : {&compile_thread_, &second_compile_thread_, &store_thread_, &forward_thread_}) {
    if (*thread) (*thread)->join();
  }
}

std::function<void()> Loop::Driver::guarded(std::function<void()> function) {
  return [weak = weak_from_this(), function = std::move(function)] {
    if (const auto alive = weak.lock()) function();
  };
}

void Loop::Driver::wake() {
  if (!pump_posted_.exchange(true)) reactor_.post(guarded([this] { pump(); }));
}

void Loop::Driver::in_background(std::optional<asio::thread_pool>& thread, std::function<void()> work) {
  if (!settings_.threads) return reactor_.post(guarded(std::move(work)));
  const std::scoped_lock lock(threads_mutex_);
  if (stopping_.stop_requested()) return;
  if (!thread) thread.emplace(1);
  asio::post(*thread, std::move(work));
}

void Loop::Driver::submit(Submission submission) {
  const Command::Kind kind = submission.command.kind;
  if (kind == Command::Kind::backfill) {
    in_background(compile_thread_, [this, submission] { begin_backfill(agenda_, store_.reader(), submission); });
  } else if (kind == Command::Kind::add || !submission.command.removals.empty()) {
    auto work = [this, submission = std::move(submission)]() mutable { loader_.submit(std::move(submission)); };
    reactor_.strand().executor.running_in_this_thread() ? in_background(compile_thread_, std::move(work)) : work();
  } else if (!stop_downstream_first(agenda_, submission)) {
    agenda_.change()->commands.handle(std::move(submission));
  }
}

void Loop::Driver::stop(Duration grace) {
  agenda_.change()->stop();
  reactor_.post(guarded([this, grace] { runs_.shut_down(grace); }));
}

void Loop::Driver::pump() {
  pump_posted_ = false;
  if (lease_) lease_->check();
  PendingBatch* batch = tick();
  if (batch != nullptr) send(*batch);

  auto agenda = agenda_.change_quietly();
  Effects effects = std::exchange(agenda->space.effects, {});
  const std::optional<Instant> alarm = agenda->next_alarm();
  const bool idle = agenda->idle();
  const bool more = may_send(agenda->space.journal) || (batch != nullptr && !committing_);
  agenda.reset();

  carry_out(std::move(effects));
  if (std::exchange(alarm_rang_, false) || alarm != alarm_) {
    alarm_ = alarm;
    clock_.set_alarm(alarm);
  }
  if (more) wake();
  if (idle && settings_.on_idle) settings_.on_idle();
}

bool Loop::Driver::may_send(const Journal& journal) const {
  return !journal.empty() && !committing_ && !backoff_ && (journal.urgent() || !group_commit_);
}

PendingBatch* Loop::Driver::tick() {
  const auto agenda = agenda_.change_quietly();
  agenda->tick();
  agenda->commands.unpark();
  Journal& journal = agenda->space.journal;
  if (!may_send(journal)) return nullptr;
  if (settings_.threads && store_.durable() && !journal.urgent()) hold(group_commit_, group_commit_interval);
  sent_at_ = clock_.steady();
  committing_ = true;
  return &journal.send();
}

/// Sets `timer`, which clears itself and goes on.
void Loop::Driver::hold(std::unique_ptr<Timer>& timer, Duration wait) {
  timer = clock_.after(wait, [this, &timer] {
    Driver& self = *this;
    timer.reset();
    self.pump();
  });
}

void Loop::Driver::send(PendingBatch& pending) {
  const Batch& batch = pending.batch;
  const auto commit = [this, &pending]() -> std::variant<Update, StoreError> {
    try {
      for (const auto& prepare : pending.preparations) prepare(pending.batch);
      return store_.commit(pending.batch);
    } catch (const StoreError& error) {
      return error;
    }
  };
  if (!store_.durable()) return receive(commit(), batch.renew);
  in_background(store_thread_, [this, commit, renews = batch.renew] {
    reactor_.post(guarded([this, renews, answer = commit()]() mutable {
      receive(std::move(answer), renews);
      pump();
    }));
  });
}

void Loop::Driver::receive(std::variant<Update, StoreError> answer, bool renewed) {
  committing_ = false;
  auto* update = std::get_if<Update>(&answer);
  if (update == nullptr) {
    agenda_.change_quietly()->commit_failed(std::get<StoreError>(answer));
    return hold(backoff_, std::min(first_backoff * (1 << std::min(failures_++, 8U)), longest_backoff));
  }
  failures_ = 0;
  if (lease_) {
    lease_->check();
    const bool current = agenda_.read()->space.journal.sent_in_this_term();
    if (current && update->expired) {
      lease_->lose();
    } else if (current && renewed) {
      const SteadyTime until = lease_->renewed(sent_at_);
      if (settings_.on_lease) settings_.on_lease(until);
      lease_->check();
    }
  }
  agenda_.change_quietly()->committed(std::move(*update));
}

void Loop::Driver::forward(Command command, Respond respond) {
  in_background(forward_thread_, [this, command = std::move(command), respond = std::move(respond)] {
    try {
      agenda_.respond(respond, store_.reader().post(command, stopping_.get_token()));
    } catch (const StoreError& error) {
      agenda_.respond(respond, CommandResult::failure(error.what()));
    }
  });
}

void Loop::Driver::carry_out(Effects effects) {
  for (auto& [ticket, request] : effects.starts) runs_.start(ticket, std::move(request));
  for (const auto& [ticket, signal] : effects.signals) runs_.signal(ticket, signal);
  for (auto& [respond, result] : effects.responses) respond(std::move(result));
  for (auto& [command, respond] : effects.forwards) forward(std::move(command), std::move(respond));
  for (auto& [command, forwarding] : effects.received) {
    const auto reply = [this, id = forwarding.id](CommandResult result) {
      agenda_.change()->space.journal.batch().replies.push_back({id, std::move(result)});
    };
    submit({std::move(command), reply, forwarding});
  }
  for (AddedRows& rows : effects.to_compile) {
    // The parts of a shared store's answer must be taken in order.
    in_background(!lease_ && ++pages_ % 2 == 0 ? second_compile_thread_ : compile_thread_,
                  [this, rows = std::move(rows)]() mutable { loader_.compile(std::move(rows)); });
  }
}

}  // namespace sched::runtime
