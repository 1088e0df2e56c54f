// Statements are taken as the parser yields them, so only distinct schedules and actions are ever kept. A name may be
// used above its definition, so whatever depends on names waits for `finish`.
#include "builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "calls.hpp"
#include "job_names.hpp"
#include "sched/ast/limits.hpp"
#include "sched/evaluator/lint.hpp"
#include "sched/grammar/parse.hpp"
#include "script.hpp"
#include "sets.hpp"
#include "shared_parts.hpp"
#include "surroundings.hpp"

namespace sched::plan {
namespace {

constexpr std::uint32_t no_task = ~std::uint32_t{0};

/// Ends the parse. The span is a place.
struct PastLimit {
  Diagnostic diagnostic;
};

/// A distinct pair of schedule and task.
struct Pairing {
  std::uint32_t schedule;
  std::uint32_t task;
  std::shared_ptr<JobSpec> spec;
};

/// Where a job and its parts begin.
struct JobPlaces {
  std::uint32_t pairing;
  std::uint32_t job;
  std::uint32_t schedule;
  std::uint32_t action;
};

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\xEF\xBB\xBF"), text.size()));
  return text;
}

Diagnostics as_places(Diagnostics diagnostics, std::uint32_t base) {
  for (Diagnostic& diagnostic : diagnostics) diagnostic.span = place(diagnostic.span, base);
  return diagnostics;
}

class Builder {
 public:
  Builder(Texts& texts, const Reading& reading, const Settings& settings, const Definitions& outer)
      : texts_{texts},
        reading_{reading},
        settings_{settings},
        outer_{outer},
        calls_{texts, outer.functions, settings.host_functions, reading.kind == Reading::Kind::phrases} {}

  Plan build() {
    try {
      for (const Text& text : texts_.all()) read(text);
    } catch (const PastLimit& limit) {
      texts_.report(limit.diagnostic);
      return {.reports = texts_.finish()};
    }
    Plan plan{.definitions = {sets_.finish(outer_.sets), calls_.finish(), env_.entries()}};
    for (const auto& scope : scopes_) scope->functions = plan.definitions.functions;
    finish_schedules(plan.definitions.sets);
    finish_jobs(finish_tasks());
    plan.reports = texts_.finish();
    if (has_errors(plan.reports)) return plan;
    names_.make_up_names();
    plan.jobs = std::move(jobs_);
    return plan;
  }

 private:
  void read(const Text& text) {
    text_ = &text;
    folder_ = text.folder;
    env_ = Variables{outer_.env};
    scope_changed_ = true;
    // The same words mean more in a script, where `at 9am` repeats, so its schedule is shared with no other.
    use_zone(settings_.zone, text.script ? text.source.name : "");

    Diagnostics faults;
    const auto take = [this](ast::Statement&& statement) {
      if (reading_.kind == Reading::Kind::one_job && (!jobs_.empty() || !std::holds_alternative<ast::Job>(statement))) {
        not_one_job_ = true;
      }
      std::visit([this](auto& part) { add(std::move(part)); }, statement);
    };
    if (text.script) {
      if (auto job = job_of_script(text.source, faults)) add(*std::move(job));
    } else {
      using grammar::Actions;
      const bool phrases = reading_.kind == Reading::Kind::phrases;
      grammar::parse_plan(text.source.text, take, faults, phrases ? Actions::optional : Actions::required);
    }
    settle_claim();
    if (!faults.empty()) {
      stand_in_for_definitions(text.source.text);
    } else if (reading_.kind == Reading::Kind::one_job && (not_one_job_ || jobs_.empty())) {
      faults.push_back({{}, "expected exactly one job: a schedule, 'do' and an action"});
    } else if (reading_.kind == Reading::Kind::phrases && jobs_.empty()) {
      faults.push_back({{}, "expected a schedule", "for example: every weekday at 9am"});
    }
    texts_.report(std::move(faults), text.base);
  }

  /// The parser passes over a faulty definition. Its name still counts, so that one slip is one error.
  void stand_in_for_definitions(std::string_view text) {
    while (!text.empty()) {
      const std::string_view line = without_blanks(text.substr(0, text.find_first_of("\r\n")));
      text.remove_prefix(std::min(static_cast<std::size_t>(line.data() - text.data()) + line.size() + 1, text.size()));
      const std::size_t colon = line.find(':');
      if (colon == std::string_view::npos) continue;
      const std::string body = lower_case(without_blanks(line.substr(colon + 1)).substr(0, 4));
      if (body == "func" || body == "does") calls_.stand_in_for(std::string{line.substr(0, colon)});
      if (body.starts_with('[')) sets_.stand_in_for(std::string{line.substr(0, colon)});
    }
  }

  void use_zone(const Zone& zone, const std::string& audience = {}) {
    const auto [known, fresh] = zone_positions_.try_emplace({zone.name(), audience}, vocabularies_.size());
    if (fresh) vocabularies_.push_back({.zones = settings_.zones, .zone = zone, .pool = &clauses_});
    zone_ = known->second;
  }

  void add(const ast::ZoneStatement& line) {
    const std::string& name = line.zone.value;
    if (const auto zone = settings_.zones->find(name)) return use_zone(*zone);
    texts_.report({place(line.zone.span, text_->base), fmt::format("unknown time zone '{}'", name),
                   settings_.zones->suggest(name)});
  }

  void add(ast::EnvStatement&& line) {
    env_.set(std::move(line.name), std::move(line.value));
    scope_changed_ = true;
  }

  void add(const ast::FolderStatement& line) {
    Diagnostics faults;
    folder_ = surroundings_.enter(line, *text_, faults);
    texts_.report(std::move(faults), 0);
    scope_changed_ = true;
  }

  void add(ast::SetDefinition&& definition) { sets_.define(std::move(definition), text_->base); }
  void add(ast::FunctionDefinition&& definition) { calls_.define(std::move(definition), text_->base); }

  void add(ast::Job&& job) {
    const std::uint32_t base = text_->base;
    if (jobs_.size() == limits::jobs) {
      throw PastLimit{{place(job.span, base), fmt::format("this plan is over the limit of {} jobs", limits::jobs)}};
    }
    const std::uint32_t schedule_begin = job.schedule.span.begin;
    const std::uint32_t action_begin = job.action ? job.action->span.begin : job.span.end;
    const std::uint32_t schedule =
        share(std::move(job.schedule), {schedule_begin, text_->script ? job.span.end : action_begin});
    const std::uint32_t task = job.action ? share(std::move(*job.action), {action_begin, job.span.end}) : no_task;
    const std::uint32_t pairing = pair(schedule, task);
    places_.push_back({pairing, base + job.span.begin, base + schedule_begin, base + action_begin});
    jobs_.push_back({job.name ? std::move(job.name->value) : std::string{}, pairings_[pairing].spec});

    const std::size_t position = jobs_.size() - 1;
    if (job.name) {
      settle_claim();
      names_.expect(position);
      claim_ = {position, place(job.name->span, base)};
    } else if (!job.action) {
      jobs_.back().name = printable(words(job.span));
    } else if (reading_.kind != Reading::Kind::one_job) {
      names_.leave_unnamed(position, words(job.span));
    }
  }

  /// A name is claimed one job late, so that its part of a large table has been fetched by then.
  void settle_claim() {
    if (!claim_) return;
    const auto [position, at] = *std::exchange(claim_, std::nullopt);
    if (const auto first = names_.claim(position)) {
      texts_.report_duplicate("job", jobs_[position].name, at, {places_[*first].job});
    }
  }

  [[nodiscard]] std::string_view words(Span span) const {
    return std::string_view{text_->source.text}.substr(span.begin, span.end - span.begin);
  }

  std::uint32_t share(ast::Schedule&& syntax, Span span) {
    const auto [position, fresh] = schedules_.add({words(span), zone_, text_->base, text_->base + span.begin});
    const auto has_preset = [](const ast::Rule& rule) { return !rule.preset.empty(); };
    has_presets_ = has_presets_ || std::ranges::any_of(syntax.rules, has_preset);
    if (fresh && sets_.note_uses(syntax, text_->base)) {
      waiting_for_sets_.emplace_back(position, std::move(syntax));
    } else if (fresh) {
      compile(position, std::move(syntax), true);
    }
    return position;
  }

  std::uint32_t share(ast::Action&& action, Span span) {
    if (std::exchange(scope_changed_, false)) scopes_.push_back(std::make_shared<Scope>(Scope{folder_, env_}));
    const auto scope = static_cast<std::uint32_t>(scopes_.size() - 1);
    const auto [position, fresh] = tasks_.add({words(span), scope, text_->base, text_->base + span.begin});
    if (!fresh) return position;
    for (const ast::Param& param : reading_.params) {
      std::erase_if(action.options.params, [&param](const ast::Param& own) { return same_name(own.name, param.name); });
      action.options.params.push_back(param);
    }
    tasks_[position].value = std::make_shared<const Task>(Task{std::move(action), scopes_.back()});
    return position;
  }

  /// Most pairings are the first of their schedule or of their task, and only the others go into the index.
  std::uint32_t pair(std::uint32_t schedule, std::uint32_t task) {
    const auto fresh = static_cast<std::uint32_t>(pairings_.size());
    const auto is_it = [&](std::uint32_t other) {
      return other == fresh || (pairings_[other].schedule == schedule && pairings_[other].task == task);
    };
    std::uint32_t position = schedules_.first_pairing(schedule, fresh);
    if (!is_it(position) && task != no_task) position = tasks_.first_pairing(task, fresh);
    if (!is_it(position)) {
      position = pairing_index_.find_or_add(stable_hash({}, (std::uint64_t{schedule} << 32U) | task), fresh, is_it);
    }
    if (position != fresh) return position;
    JobSpec spec{schedules_[schedule].value, task == no_task ? nullptr : tasks_[task].value};
    if (!spec.schedule) waiting_for_schedules_.push_back(fresh);
    pairings_.push_back({schedule, task, std::make_shared<JobSpec>(std::move(spec))});
    return fresh;
  }

  void compile(std::uint32_t position, ast::Schedule&& syntax, bool may_warn) {
    auto& part = schedules_[position];
    Diagnostics faults;
    part.value = Schedule::compile(std::move(syntax), vocabularies_[part.context], faults);
    if (part.value && may_warn && settings_.purpose == Settings::Purpose::check) {
      lint(Timeline{part.value, settings_.now}, faults);
    }
    schedules_.keep_faults(position, as_places(std::move(faults), part.base), texts_);
  }

  void finish_schedules(const std::shared_ptr<const SetLibrary>& sets) {
    for (Vocabulary& vocabulary : vocabularies_) vocabulary.sets = sets;
    for (; !waiting_for_sets_.empty(); waiting_for_sets_.pop_front()) {
      auto& [position, syntax] = waiting_for_sets_.front();
      compile(position, std::move(syntax), !sets_.has_stand_ins());
    }
  }

  /// Returns the needs of the tasks that have any.
  std::map<std::size_t, Needs> finish_tasks() {
    std::map<std::size_t, Needs> all;
    for (std::size_t position = 0; position < tasks_.size(); ++position) {
      const auto& part = tasks_[position];
      Diagnostics faults;
      Needs needs = calls_.check(part.value->action, part.base, faults);
      if (!needs.empty()) all.emplace(position, std::move(needs));
      surroundings_.check(*part.value, part.base, faults);
      tasks_.keep_faults(position, std::move(faults), texts_);
    }
    return all;
  }

  void finish_jobs(const std::map<std::size_t, Needs>& needs) {
    for (const std::uint32_t pairing : waiting_for_schedules_) {
      pairings_[pairing].spec->schedule = schedules_[pairings_[pairing].schedule].value;
    }
    for (const JobPlaces& places : places_) {
      const auto& [schedule, task, spec] = pairings_[places.pairing];
      schedules_.repeat_faults(schedule, places.schedule, texts_);
      tasks_.repeat_faults(task, places.action, texts_);
      const auto unmet = needs.find(task);
      if (!has_presets_ && unmet == needs.end()) continue;
      if (!spec->schedule || !spec->task) continue;
      Diagnostics faults;
      for (const ast::Rule& rule : spec->schedule->syntax().rules) {
        surroundings_.check(rule.preset, *spec->task->scope, {schedules_[schedule].base}, faults);
      }
      schedules_.report(schedule, std::exchange(faults, {}), places.schedule, texts_);
      if (unmet != needs.end()) {
        CallChecker::check(unmet->second, spec->task->action, spec->schedule->syntax(), faults);
        tasks_.report(task, faults, places.action, texts_);
      }
    }
  }

  Texts& texts_;
  const Reading& reading_;
  const Settings& settings_;
  const Definitions& outer_;
  Jobs jobs_;
  JobNames names_{jobs_};
  SetCollector sets_{texts_};
  CallChecker calls_;
  Surroundings surroundings_{settings_.purpose, calls_};

  // What holds for the next statement.
  const Text* text_ = nullptr;
  std::uint32_t zone_ = 0;
  std::filesystem::path folder_;
  Variables env_;
  bool scope_changed_ = true;
  bool not_one_job_ = false;

  std::map<std::pair<std::string, std::string>, std::uint32_t> zone_positions_;
  ClausePool clauses_;
  std::vector<Vocabulary> vocabularies_;
  std::vector<std::shared_ptr<Scope>> scopes_;
  SharedParts<std::shared_ptr<const Schedule>> schedules_;
  std::deque<std::pair<std::uint32_t, ast::Schedule>> waiting_for_sets_;
  SharedParts<std::shared_ptr<const Task>> tasks_;
  FlatIndex pairing_index_;
  std::deque<Pairing> pairings_;
  std::vector<std::uint32_t> waiting_for_schedules_;  ///< Pairings.
  std::deque<JobPlaces> places_;
  std::optional<std::pair<std::size_t, Span>> claim_;
  bool has_presets_ = false;
};

}  // namespace

Plan build(Texts texts, const Reading& reading, const Settings& settings, const Definitions& outer) {
  return Builder{texts, reading, settings, outer}.build();
}

}  // namespace sched::plan
