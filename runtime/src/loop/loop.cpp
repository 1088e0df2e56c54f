// Carries out what the Agenda decides: sets the alarm, commits batches, starts and stops runs.
#include "sched/runtime/loop.hpp"

#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#include <atomic>
#include <mutex>
#include <stop_token>
#include <thread>

#include "loop/agenda.hpp"

namespace sched::runtime {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

/// How many jobs a load or a listing handles under the lock at a time.
constexpr std::size_t slice = 128;
/// The least time between two commits that hold only the ends of runs.
constexpr Duration breather = milliseconds{10};
constexpr Duration first_backoff = milliseconds{100};
constexpr Duration longest_backoff = seconds{2};
/// For an `on-failure` that starts after the grace is over.
constexpr Duration last_call = seconds{10};

}  // namespace

class Loop::Driver : public std::enable_shared_from_this<Driver> {
 public:
  Driver(Reactor& reactor, Clock& clock, Store& store, Runner& runner, Settings settings)
      : reactor_(reactor),
        clock_(clock),
        store_(store),
        runner_(runner),
        settings_(std::move(settings)),
        agenda_(clock, store, settings_) {
    if (settings_.store_thread && store.durable()) store_thread_.emplace(1);
    if (store.lease()) post_thread_.emplace(1);
  }

  void attach() {
    reactor_.post(guarded([this] {
      clock_.on_alarm(guarded([this] {
        alarm_rang_ = true;
        pump();
      }));
      if (store_.lease()) keep_renewing();
    }));
    store_.watch([this] { change([](Agenda& agenda) { agenda.renew(); }); });
  }

  /// Once this returns, no other thread uses the driver.
  void detach() {
    store_.watch([] {});
    stopping_.request_stop();
    if (store_thread_) store_thread_->join();
    if (post_thread_) post_thread_->join();
  }

  template <class Function>
  auto read(const Function& function) const {
    const std::scoped_lock lock(mutex_);
    return function(agenda_);
  }

  /// Runs `function` under the lock, and has the reactor see to what follows from it.
  template <class Function>
  void change(const Function& function) {
    locked(function);
    if (!pump_posted_.exchange(true)) reactor_.post(guarded([this] { pump(); }));
  }

  /// Calls `visit` for 0 to `count`, letting go of the lock now and then.
  template <class Function>
  void in_slices(std::size_t count, const Function& visit) const {
    for (std::size_t index = 0; index < count;) {
      // A mutex is not fair: taken again at once, it could keep the reactor out for the whole load.
      while (reactor_waits_ > 0) std::this_thread::yield();
      const std::scoped_lock lock(mutex_);
      for (const std::size_t end = std::min(count, index + slice); index < end; ++index) visit(agenda_, index);
    }
  }

  template <class Function>
  void each_slot(const Function& visit) const {
    in_slices(read([](const Agenda& agenda) { return agenda.extent(); }),
              [&](Agenda& agenda, std::size_t index) { visit(agenda, Slot{static_cast<std::uint32_t>(index)}); });
  }

  std::vector<std::string> load(Jobs jobs, Load how) {
    const std::scoped_lock one_load(load_mutex_);
    std::vector<std::string> names;
    Loading loading;
    locked([&](Agenda& agenda) { loading = agenda.begin_load(how, jobs.size()); });
    in_slices(jobs.size(), [&](Agenda& agenda, std::size_t) {
      const SmallText name = agenda.take(loading, jobs);
      if (how == Load::add) names.push_back(name.string());
    });
    in_slices(loading.named.size(), [&](Agenda& agenda, std::size_t index) {
      agenda.review(loading, Slot{static_cast<std::uint32_t>(index)});
    });
    change([&](Agenda& agenda) { agenda.end_load(loading); });
    return names;
  }

  void rezone(const std::shared_ptr<const ZoneDatabase>& zones) {
    const std::scoped_lock one_load(load_mutex_);
    Rezoning rezoning{zones};
    each_slot([&](Agenda& agenda, Slot slot) { agenda.rezone(rezoning, slot); });
    change([](Agenda&) {});
  }

  void submit(Command order, Answer answer, bool is_letter) {
    std::optional<Job> job;
    if (order.kind == Command::Kind::add) {
      CommandResult refusal{.status = CommandResult::Status::refused, .message = "the job has errors"};
      job = settings_.compile(order.added, refusal.reports);
      if (!job)
        return reactor_.post(guarded([answer = std::move(answer), refusal = std::move(refusal)] { answer(refusal); }));
      answer = [answer = std::move(answer), warnings = std::move(refusal.reports)](CommandResult receipt) {
        receipt.reports = warnings;
        answer(std::move(receipt));
      };
    }
    change([&](Agenda& agenda) { agenda.obey(std::move(order), std::move(job), std::move(answer), is_letter); });
  }

  void stop(Duration grace) {
    change([](Agenda& agenda) { agenda.stop(); });
    reactor_.post(guarded([this, grace] {
      if (std::exchange(grace_timer_, nullptr) || overtime_) return end_grace();
      grace_timer_ = clock_.after(grace, [this] { end_grace(); });
    }));
  }

 private:
  struct Started {
    std::unique_ptr<Run> run;
    std::unique_ptr<Timer> deadline;
  };

  /// A handler that does nothing once the loop is gone.
  template <class Function>
  std::function<void()> guarded(Function function) {
    return [weak = weak_from_this(), function = std::move(function)]() mutable {
      if (const auto alive = weak.lock()) function();
    };
  }

  template <class Function>
  void locked(const Function& function) {
    ++reactor_waits_;
    const std::scoped_lock lock(mutex_);
    --reactor_waits_;
    function(agenda_);
  }

  void pump() {
    pump_posted_ = false;
    check_lease();
    const Batch* batch = nullptr;
    locked([&](Agenda& agenda) {
      agenda.tick();
      batch = next_batch(agenda.journal());
    });
    if (batch != nullptr) send(*batch);

    Effects effects;
    std::optional<Instant> alarm;
    bool idle = false;
    bool more = false;
    locked([&](Agenda& agenda) {
      effects = agenda.take_effects();
      alarm = agenda.next_alarm();
      idle = agenda.idle();
      more = may_send(agenda.journal()) || (batch != nullptr && !committing_);
    });
    carry_out(std::move(effects));
    if (std::exchange(alarm_rang_, false) || alarm != alarm_) {
      alarm_ = alarm;
      clock_.set_alarm(alarm);
    }
    if (more) change([](Agenda&) {});
    if (idle && settings_.on_idle) settings_.on_idle();
  }

  [[nodiscard]] bool may_send(const Journal& journal) const {
    return !journal.empty() && !committing_ && !backoff_timer_ && (journal.urgent() || !breather_timer_);
  }

  const Batch* next_batch(Journal& journal) {
    if (!may_send(journal)) return nullptr;
    if (store_thread_ && !journal.urgent()) breather_timer_ = pause(breather, breather_timer_);
    const Parcel& parcel = journal.send();
    sent_at_ = clock_.steady();
    committing_ = true;
    return &parcel.batch;
  }

  /// A timer that clears `holder` and goes on.
  std::unique_ptr<Timer> pause(Duration wait, std::unique_ptr<Timer>& holder) {
    return clock_.after(wait, [this, &holder] {
      Driver& self = *this;
      holder.reset();
      self.pump();
    });
  }

  void send(const Batch& batch) {
    const auto commit = [this, &batch]() -> std::variant<Update, StoreError> {
      try {
        return store_.commit(batch);
      } catch (const StoreError& error) {
        return error;
      }
    };
    if (!store_thread_) return receive(commit(), batch.renew);
    asio::post(*store_thread_, [this, commit, renews = batch.renew] {
      reactor_.post(guarded([this, renews, answer = commit()]() mutable {
        receive(std::move(answer), renews);
        pump();
      }));
    });
  }

  void receive(std::variant<Update, StoreError> answer, bool renewed) {
    committing_ = false;
    auto* update = std::get_if<Update>(&answer);
    if (update == nullptr) {
      locked([&](Agenda& agenda) { agenda.commit_failed(std::get<StoreError>(answer)); });
      backoff_timer_ = pause(backoff_, backoff_timer_);
      backoff_ = std::min(2 * backoff_, longest_backoff);
      return;
    }
    backoff_ = first_backoff;
    check_lease();
    if (const auto lease = store_.lease()) {
      const bool current = read([](Agenda& agenda) { return agenda.journal().send().term == agenda.journal().term(); });
      if (current && update->expired) {
        give_up_lease();
      } else if (current && renewed) {
        // Well short of the database's own deadline, so that the runs are dead before another node takes their jobs.
        lease_until_ = sent_at_ + *lease * 9 / 10;
        if (settings_.on_lease) settings_.on_lease(*lease_until_);
        lease_timer_ = pause(std::chrono::ceil<Duration>(*lease_until_ - clock_.steady()), lease_timer_);
        check_lease();
      }
    }
    locked([&](Agenda& agenda) { agenda.committed(std::move(*update)); });
  }

  void keep_renewing() {
    renew_timer_ = clock_.after(*store_.lease() / 4, [this] {
      change([](Agenda& agenda) { agenda.renew(); });
      keep_renewing();
    });
  }

  void check_lease() {
    if (lease_until_ && clock_.steady() >= *lease_until_) give_up_lease();
  }

  void give_up_lease() {
    lease_until_.reset();
    locked([](Agenda& agenda) { agenda.lose_lease(); });
    for (auto& [ticket, started] : runs_) started.run->stop(Run::Force::kill, "this node lost its lease");
  }

  void end_grace() {
    const auto force = std::exchange(overtime_, true) ? Run::Force::kill : Run::Force::terminate;
    for (auto& [ticket, started] : runs_) started.run->stop(force, "the scheduler was stopped");
  }

  void start(Ticket ticket, RunRequest request) {
    const bool is_hook = request.hook.has_value();
    Started& started = runs_[ticket];
    started.run = runner_.start(std::move(request), [this, ticket](RunResult result) {
      const auto finished = runs_.extract(ticket);
      change([&](Agenda& agenda) { agenda.ended(ticket, std::move(result)); });
    });
    if (!overtime_) return;
    started.deadline = clock_.after(is_hook ? last_call : Duration{},
                                    [&started] { started.run->stop(Run::Force::kill, "the scheduler was stopped"); });
  }

  void forward(Command order, Answer answer) {
    asio::post(*post_thread_, [this, order = std::move(order), answer = std::move(answer)] {
      CommandResult receipt;
      try {
        receipt = store_.reader().post(order, stopping_.get_token());
      } catch (const StoreError& error) {
        receipt = {.status = CommandResult::Status::failed, .message = error.what()};
      }
      reactor_.post(guarded([answer, receipt = std::move(receipt)] { answer(receipt); }));
    });
  }

  void carry_out(Effects effects) {
    for (auto& [ticket, request] : effects.starts) start(ticket, std::move(request));
    for (const Ticket ticket : effects.replaced) {
      const auto found = runs_.find(ticket);
      if (found != runs_.end()) found->second.run->stop(Run::Force::terminate, "a newer run replaced it");
    }
    for (auto& [answer, receipt] : effects.answers) answer(std::move(receipt));
    for (auto& [order, answer] : effects.forwards) forward(std::move(order), std::move(answer));
    for (ForwardedCommand& letter : effects.letters) {
      const auto reply = [this, id = letter.id](CommandResult receipt) {
        change([&](Agenda& agenda) { agenda.reply({id, std::move(receipt)}); });
      };
      submit(std::move(letter.order), reply, true);
    }
  }

  Reactor& reactor_;
  Clock& clock_;
  Store& store_;
  Runner& runner_;
  const Settings settings_;

  std::mutex load_mutex_;
  mutable std::mutex mutex_;
  mutable Agenda agenda_;
  std::atomic<int> reactor_waits_ = 0;
  std::atomic<bool> pump_posted_ = false;
  std::stop_source stopping_;
  std::optional<asio::thread_pool> store_thread_;
  std::optional<asio::thread_pool> post_thread_;

  // The rest belongs to the reactor.
  std::unordered_map<Ticket, Started> runs_;
  std::optional<Instant> alarm_;  ///< What the clock's alarm is set to, unless it has rung since.
  bool alarm_rang_ = false;
  bool committing_ = false;
  bool overtime_ = false;
  Duration backoff_ = first_backoff;
  SteadyTime sent_at_;
  std::optional<SteadyTime> lease_until_;
  std::unique_ptr<Timer> breather_timer_;
  std::unique_ptr<Timer> backoff_timer_;
  std::unique_ptr<Timer> renew_timer_;
  std::unique_ptr<Timer> lease_timer_;
  std::unique_ptr<Timer> grace_timer_;
};

Loop::Loop(Reactor& reactor, Clock& clock, Store& store, Runner& runner, Settings settings)
    : driver_(std::make_shared<Driver>(reactor, clock, store, runner, std::move(settings))) {
  driver_->attach();
}

Loop::~Loop() { driver_->detach(); }

std::vector<std::string> Loop::load(Jobs jobs, Load how) { return driver_->load(std::move(jobs), how); }

void Loop::rezone(const std::shared_ptr<const ZoneDatabase>& zones) { driver_->rezone(zones); }

void Loop::submit(Command order, std::function<void(CommandResult)> answer) {
  driver_->submit(std::move(order), std::move(answer), false);
}

bool Loop::unload(const std::string& name) {
  bool found = false;
  driver_->change([&](Agenda& agenda) { found = agenda.unload(name); });
  return found;
}

void Loop::stop(Duration grace) { driver_->stop(grace); }

bool Loop::idle() const {
  return driver_->read([](const Agenda& agenda) { return agenda.idle(); });
}

std::vector<JobStatus> Loop::jobs() const {
  std::vector<JobStatus> all;
  all.reserve(health().jobs);
  driver_->each_slot([&](const Agenda& agenda, Slot slot) {
    if (auto status = agenda.status(slot)) all.push_back(std::move(*status));
  });
  return all;
}

std::optional<JobStatus> Loop::job(const std::string& name) const {
  return driver_->read([&](const Agenda& agenda) { return agenda.status(name); });
}

Health Loop::health() const {
  return driver_->read([](const Agenda& agenda) { return agenda.health(); });
}

}  // namespace sched::runtime
