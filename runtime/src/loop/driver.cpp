#include "loop/driver.hpp"

#include <asio/post.hpp>
#include <functional>
#include <tuple>

#include "loop/pause_heirs.hpp"
#include "sched/runtime/strand.hpp"

namespace sched::runtime {
namespace {

/// The least time between two commits that hold only the ends of runs.
constexpr Duration group_commit_interval{10};
constexpr Duration first_backoff{100};
constexpr Duration longest_backoff = std::chrono::seconds{2};

/// A rule that never fires takes long to search, and its schedule remembers the search. So it is made outside the lock.
void search_ahead(const Job& job, Instant start, Instant now) {
  const Timeline timeline = job.timeline(start);
  if (timeline.next_after(start)) static_cast<void>(timeline.next_after(now));
}

}  // namespace

Loop::Driver::Driver(Reactor& reactor, Clock& clock, Store& store, Runner& runner, Settings settings)
    : reactor_(reactor),
      clock_(clock),
      store_(store),
      settings_(std::move(settings)),
      agenda_(clock, store, settings_),
      runs_(clock, runner,
            {.ended =
                 [this](Ticket ticket, RunResult result) {
                   change([&](Agenda& all) { all.runs.ended(ticket, std::move(result)); });
                 },
             .rest =
                 [this](Ticket ticket, RunRequest::Rest rest) {
                   change([&](Agenda& all) {
                     rest == RunRequest::Rest::begins ? all.runs.rest(ticket) : all.runs.wake(ticket);
                   });
                 },
             .overdue =
                 [this](Ticket ticket, RunResult so_far) {
                   change([&](Agenda& all) { all.runs.overdue(ticket, std::move(so_far)); });
                 },
             .checkpoint = store.durable() ? std::bind_front(&Driver::checkpoint, this)
                                           : decltype(StartedRuns::Handlers::checkpoint){}}) {}

void Loop::Driver::checkpoint(std::deque<Ticket>& changed) {
  change([&](Agenda& agenda) { agenda.runs.checkpoint(changed); });
}

void Loop::Driver::attach() {
  const auto renew = [this] { change([](Agenda& agenda) { agenda.renew(); }); };
  const auto lose = [this] {
    change([](Agenda& agenda) { agenda.share.lose_lease(); });
    runs_.stop_all(Run::Force::kill, "this node lost its lease");
  };
  reactor_.post(guarded([this, renew, lose] {
    clock_.on_alarm(guarded([this] {
      alarm_rang_ = true;
      pump();
    }));
    if (const auto length = store_.lease()) lease_.emplace(clock_, *length, Lease::Handlers{renew, lose});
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

std::vector<JobRow> Loop::Driver::rows(bool paused_only) {
  if (store_.durable()) return paused_only ? store_.reader().paused_jobs() : store_.reader().jobs();
  std::vector<JobRow> found;
  Binder binder;
  each_slot([&](const Agenda& agenda, Slot slot) {
    const Entry& entry = agenda.space.jobs[slot];
    if (!entry.owned() || (paused_only && !entry.paused)) return;
    found.push_back({.definition = agenda.space.definition(slot, binder, {}), .progress = entry.progress()});
  });
  return found;
}

std::function<void(Batch&)> Loop::Driver::defer_pause_heirs(Jobs plan) {
  const auto heirs = std::make_shared<std::optional<NameMap<InheritedPause>>>();
  // The load's first batch, since that may retire the jobs that were paused.
  locked([&](Agenda& agenda) {
    agenda.space.journal.open().preparations.emplace_back([this, heirs, plan = std::move(plan)](Batch&) {
      if (!*heirs) *heirs = find_pause_heirs(plan, std::bind_front(&Driver::rows, this));
    });
  });
  return [this, heirs](Batch& batch) {
    for (Offer& offer : batch.offers) {
      if (offer.paused || !*heirs) continue;
      const auto pause = inherit_pause(**heirs, offer.definition.name, offer.definition.since, agenda_.space);
      if (pause) std::tie(offer.paused, offer.paused_until) = std::pair{true, pause->until};
    }
  };
}

std::optional<Instant> Loop::Driver::start_of(std::string_view job) {
  return read([job](const Agenda& agenda) {
    const auto slot = agenda.space.jobs.find(job);
    return slot ? std::optional{agenda.space.jobs[*slot].binding.start()} : std::nullopt;
  });
}

std::vector<std::string> Loop::Driver::load(Jobs jobs, Load how) {
  const std::scoped_lock one_load(load_mutex_);
  NameMap<InheritedPause> heirs;
  std::function<void(Batch&)> pause_heirs_later;
  try {
    if (how == Load::replace) heirs = find_pause_heirs(jobs, std::bind_front(&Driver::rows, this));
  } catch (const StoreError&) {
    pause_heirs_later = defer_pause_heirs(jobs);
  }
  std::vector<std::string> names;
  Loading loading;
  locked([&](Agenda& agenda) { loading = agenda.roster.begin_load(how, jobs.size()); });
  loading.pause_heirs = std::move(heirs);
  // Nothing runs before the first load, and a few rules are searched in no time.
  for (std::size_t index = 0; loading.number > 1 && index < jobs.size(); ++index) {
    const Job& job = jobs[index];
    if (job.spec->schedule->size() > 4) search_ahead(job, start_of(job.name).value_or(loading.now), loading.now);
  }
  in_slices(jobs.size(), [&](Agenda& agenda, std::size_t) {
    agenda.roster.take(loading, jobs.front());
    if (how == Load::add) names.push_back(std::move(jobs.front().name));
    jobs.pop_front();
  });
  in_slices(loading.named.size(), [&](Agenda& agenda, std::size_t index) {
    agenda.roster.review(loading, Slot{static_cast<std::uint32_t>(index)});
  });
  change([&](Agenda& agenda) {
    PendingBatch& offers = agenda.roster.end_load(loading);
    if (pause_heirs_later) offers.preparations.push_back(std::move(pause_heirs_later));
  });
  if (how != Load::add && loading.number > 1) {
    ++plans_;
    recompile_added();
  }
  return names;
}

void Loop::Driver::rezone(const std::shared_ptr<const ZoneDatabase>& zones) {
  const std::scoped_lock one_load(load_mutex_);
  Rezoning rezoning{zones};
  each_slot([&](Agenda& agenda, Slot slot) { agenda.roster.rezone(rezoning, slot); });
  wake();
}

void Loop::Driver::refresh_added() {
  const std::scoped_lock one_load(load_mutex_);
  ++plans_;
  recompile_added();
}

void Loop::Driver::against_plan(const std::function<void()>& compile) {
  const std::uint64_t plan = plans_;
  compile();
  if (plans_ != plan) recompile_added();
}

/// They may use the plan's sets and functions. If those are gone, each goes on with what it had.
void Loop::Driver::recompile_added() {
  struct Item {
    std::string name;
    PackedJob text;
    Instant start;
    BindingPtr binding;
  };
  constexpr std::uint32_t page = 2000;
  const std::uint32_t extent = read([](const Agenda& agenda) { return agenda.space.jobs.extent(); });
  for (std::uint32_t first = 0; first < extent && !stopping_.stop_requested(); first += page) {
    std::vector<Item> items;
    in_slices(std::min(page, extent - first), [&](const Agenda& agenda, std::size_t index) {
      const Slot slot{first + static_cast<std::uint32_t>(index)};
      const Entry& entry = agenda.space.jobs[slot];
      if (const PackedJob& text = agenda.space.jobs.link(slot).added; text && !entry.spent()) {
        items.push_back({std::string{entry.name()}, text, entry.binding.start()});
      }
    });
    if (items.empty()) continue;
    Binder binder;
    for (Item& item : items) {
      Reports reports;
      const auto compiled = settings_.compile(item.text.unpack(), reports);
      if (!compiled) continue;
      search_ahead(*compiled, item.start, agenda_.space.now());
      item.binding = binder.bind(*compiled->spec, item.start, true);
    }
    in_slices(items.size(), [&](Agenda& agenda, std::size_t index) {
      const auto& [name, text, start, binding] = items[index];
      if (binding) agenda.roster.recompiled(name, text, binding);
    });
    wake();
  }
}

void Loop::Driver::compile_rows(AddedRows rows) {
  for (auto& [row, text, binding, error] : rows.items) {
    if (stopping_.stop_requested()) return;
    const Definition& definition = row.definition;
    text = definition.added;
    if (definition.timing->language != current_language) {
      text = PackedJob{settings_.respell(text.unpack(), *definition.timing)};
    }
    Reports reports;
    const auto job = settings_.compile(text.unpack(), reports);
    if (!reports.empty()) error = redacted(reports.front()).message;
    if (!job) continue;
    // The binding is not yet shared. It, the binder and the schedule keep these results for when the lock is held.
    const Progress& progress = row.progress;
    binding = rows.binder.bind(*job->spec, progress.start, true);
    static_cast<void>(binding->hash());
    if (progress.last_due == progress.start) {
      static_cast<void>(rows.binder.first_due(binding, definition.name));
    } else {
      search_ahead(*job, progress.start, progress.last_due);
    }
  }
  change([&](Agenda& agenda) {
    agenda.share.take_compiled(rows);
    agenda.commands.unpark();
  });
}

void Loop::Driver::prepare_and_handle(Submission submission) {
  CommandResult prepared = prepare(submission, settings_, clock_, store_);
  if (prepared.status != CommandResult::Status::done) {
    return reactor_.post(guarded([respond = submission.respond, prepared] { respond(prepared); }));
  }
  submission.respond = [respond = std::move(submission.respond), warnings = prepared.reports](CommandResult result) {
    result.reports = warnings;
    respond(std::move(result));
  };
  change([&](Agenda& agenda) { agenda.commands.handle(std::move(submission)); });
}

void Loop::Driver::submit(Submission submission) {
  if (submission.command.kind == Command::Kind::backfill) {
    return in_background(compile_thread_, [this, submission = std::move(submission)] { backfill(submission); });
  }
  if (stop_downstream_first(submission)) return;
  if (submission.command.kind != Command::Kind::add && submission.command.removals.empty()) {
    return change([&](Agenda& agenda) { agenda.commands.handle(std::move(submission)); });
  }
  auto work = [this, submission = std::move(submission)]() mutable {
    against_plan([&] { prepare_and_handle(std::move(submission)); });
  };
  reactor_.strand().executor.running_in_this_thread() ? in_background(compile_thread_, std::move(work)) : work();
}

void Loop::Driver::stop(Duration grace) {
  change([](Agenda& agenda) { agenda.stop(); });
  reactor_.post(guarded([this, grace] { runs_.shut_down(grace); }));
}

void Loop::Driver::pump() {
  pump_posted_ = false;
  if (lease_) lease_->check();
  PendingBatch* batch = nullptr;
  locked([&](Agenda& agenda) {
    agenda.tick();
    agenda.commands.unpark();
    batch = next_batch(agenda.space.journal);
  });
  if (batch != nullptr) send(*batch);

  Effects effects;
  std::optional<Instant> alarm;
  bool idle = false;
  bool more = false;
  locked([&](Agenda& agenda) {
    effects = std::exchange(agenda.space.effects, {});
    alarm = agenda.dispatcher.next_alarm();
    idle = agenda.idle();
    more = may_send(agenda.space.journal) || (batch != nullptr && !committing_);
  });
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

PendingBatch* Loop::Driver::next_batch(Journal& journal) {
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
    locked([&](Agenda& agenda) { agenda.commit_failed(std::get<StoreError>(answer)); });
    return hold(backoff_, std::min(first_backoff * (1 << std::min(failures_++, 8U)), longest_backoff));
  }
  failures_ = 0;
  if (lease_) {
    lease_->check();
    const bool current = read([](const Agenda& agenda) { return agenda.space.journal.sent_in_this_term(); });
    if (current && update->expired) {
      lease_->lose();
    } else if (current && renewed) {
      const SteadyTime until = lease_->renewed(sent_at_);
      if (settings_.on_lease) settings_.on_lease(until);
      lease_->check();
    }
  }
  locked([&](Agenda& agenda) { agenda.committed(std::move(*update)); });
}

void Loop::Driver::forward(Command command, Respond respond) {
  in_background(forward_thread_, [this, command = std::move(command), respond = std::move(respond)] {
    CommandResult result;
    try {
      result = store_.reader().post(command, stopping_.get_token());
    } catch (const StoreError& error) {
      result = {.status = CommandResult::Status::failed, .message = error.what()};
    }
    reactor_.post(guarded([respond, result = std::move(result)] { respond(result); }));
  });
}

void Loop::Driver::carry_out(Effects effects) {
  for (auto& [ticket, request] : effects.starts) runs_.start(ticket, std::move(request));
  for (const auto& [ticket, signal] : effects.signals) runs_.signal(ticket, signal);
  for (auto& [respond, result] : effects.responses) respond(std::move(result));
  for (auto& [command, respond] : effects.forwards) forward(std::move(command), std::move(respond));
  for (ForwardedCommand& received : effects.received) {
    // The job may have been given away since the commit that brought the command.
    bool returned = false;
    change([&](Agenda& agenda) {
      returned = agenda.share.may_have_left(received.command.job);
      if (returned) agenda.space.journal.open().batch.returned.push_back(received.id);
    });
    if (returned) continue;
    const auto reply = [this, id = received.id](CommandResult result) {
      change([&](Agenda& agenda) { agenda.space.journal.open().batch.replies.push_back({id, std::move(result)}); });
    };
    submit({.command = std::move(received.command), .respond = reply, .forwarded = true});
  }
  for (AddedRows& rows : effects.to_compile) {
    // The parts of a shared store's answer must be taken in order.
    in_background(!lease_ && ++pages_ % 2 == 0 ? second_compile_thread_ : compile_thread_,
                  [this, rows = std::move(rows)]() mutable { against_plan([&] { compile_rows(std::move(rows)); }); });
  }
}

}  // namespace sched::runtime
