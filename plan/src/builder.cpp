// Statements are taken as the parser yields them, so only distinct schedules and actions are ever kept. A name may be
// used above its definition, so whatever depends on names waits for `finish`.
#include "builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <map>

#include "calls.hpp"
#include "job_names.hpp"
#include "sched/ast/limits.hpp"
#include "sched/explain/lint.hpp"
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
  std::uint32_t action_offset;          ///< From where the schedule begins.
  std::optional<std::uint64_t> tokens;  ///< The hash of the statement, once a job with no name has said it.
  std::shared_ptr<const JobSpec> spec;
};

/// Where a job and its schedule begin.
struct JobPlaces {
  std::uint32_t pairing;
  std::uint32_t job;
  std::uint32_t schedule;
};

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
    name_jobs();
    for (const Text& text : texts_.all()) {
      if (text.fills_file) plan.files.emplace_back(text.source.name);
    }
    plan.reports = texts_.finish();
    if (!has_errors(plan.reports)) plan.jobs = std::move(jobs_);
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
      for (auto& [name, is_function] :
           grammar::parse_plan(text.source.text, take, faults, phrases ? Actions::optional : Actions::required)) {
        if (is_function) {
          calls_.stand_in_for(std::move(name));
        } else {
          sets_.stand_in_for(std::move(name));
        }
      }
    }
    if (faults.empty()) faults = check_job_count();
    texts_.report(std::move(faults), text.base);
  }

  /// What is wrong if a sound text has not the jobs that this reading is for.
  [[nodiscard]] Diagnostics check_job_count() const {
    if (reading_.kind == Reading::Kind::one_job && (not_one_job_ || jobs_.empty())) {
      return {Diagnostic{{}, "expected exactly one job: a schedule, 'do' and an action"}};
    }
    if (reading_.kind == Reading::Kind::phrases && jobs_.empty()) {
      return {Diagnostic{{}, "expected a schedule", "for example: every weekday at 9am"}};
    }
    return {};
  }

  void use_zone(const Zone& zone, const std::string& audience = {}) {
    const auto [known, fresh] = zone_positions_.try_emplace({zone.name(), audience}, vocabularies_.size());
    if (fresh) vocabularies_.push_back({.zones = settings_.zones, .zone = zone});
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
    const std::uint32_t schedule_begin = job.name ? job.schedule.span.begin : job.span.begin;
    const std::uint32_t action_begin = job.action ? job.action->span.begin : job.span.end;
    const std::uint32_t schedule =
        share(std::move(job.schedule), {schedule_begin, text_->script ? job.span.end : action_begin});
    const std::uint32_t task = job.action ? share(std::move(*job.action), {action_begin, job.span.end}) : no_task;
    const std::uint32_t pairing = pair(schedule, task, action_begin - schedule_begin);
    places_.push_back({pairing, base + job.span.begin, base + schedule_begin});
    if (job.name) {
      jobs_.emplace_back(job.name->value, nullptr);
      return;
    }
    jobs_.emplace_back(job.action ? "" : printable(words(job.span)), nullptr).unnamed = true;
    auto& tokens = pairings_[pairing].tokens;
    if (!tokens && job.action && reading_.kind != Reading::Kind::one_job)
      tokens = grammar::hash_tokens(words(job.span));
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
    if (std::exchange(scope_changed_, false))
      scopes_.push_back(std::make_shared<Scope>(Scope{folder_, env_, {}, text_->file}));
    const auto scope = static_cast<std::uint32_t>(scopes_.size() - 1);
    const auto [position, fresh] = tasks_.add({words(span), scope, text_->base, text_->base + span.begin});
    if (!fresh) return position;
    for (const ast::Param& param : reading_.params) {
      std::erase_if(action.options.params, [&param](const ast::Param& own) { return same_name(own.name, param.name); });
      action.options.params.push_back(param);
    }
    tasks_[position].value = std::make_shared<const Task>(std::move(action), scopes_.back());
    return position;
  }

  /// Most pairings are the first of their schedule or of their task, and only the others go into the index.
  std::uint32_t pair(std::uint32_t schedule, std::uint32_t task, std::uint32_t action_offset) {
    const auto fresh = static_cast<std::uint32_t>(pairings_.size());
    const auto is_it = [&](std::uint32_t other) {
      return other == fresh || (pairings_[other].schedule == schedule && pairings_[other].task == task);
    };
    std::uint32_t position = schedules_.first_pairing(schedule, fresh);
    if (!is_it(position) && task != no_task) position = tasks_.first_pairing(task, fresh);
    if (!is_it(position)) {
      position = pairing_index_.try_emplace({schedule, task}, fresh).first->second;
    }
    if (position == fresh) pairings_.push_back({schedule, task, action_offset});
    return position;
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
      Needs needs = calls_.check(*part.value->action(), part.base, faults);
      if (!needs.empty()) all.emplace(position, std::move(needs));
      surroundings_.check(*part.value, part.base, faults);
      tasks_.keep_faults(position, std::move(faults), texts_);
    }
    return all;
  }

  void finish_jobs(const std::map<std::size_t, Needs>& needs) {
    for (Pairing& pairing : pairings_) {
      pairing.spec = std::make_shared<const JobSpec>(schedules_[pairing.schedule].value,
                                                     pairing.task == no_task ? nullptr : tasks_[pairing.task].value);
    }
    for (auto job = jobs_.begin(); const JobPlaces& places : places_) {
      const Pairing& pairing = pairings_[places.pairing];
      job++->spec = pairing.spec;
      schedules_.repeat_faults(pairing.schedule, places.schedule, texts_);
      tasks_.repeat_faults(pairing.task, places.schedule + pairing.action_offset, texts_);
      const auto unmet = needs.find(pairing.task);
      if (has_presets_ || unmet != needs.end()) check_params(places, unmet != needs.end() ? &unmet->second : nullptr);
    }
  }

  /// What only a schedule and a task together can tell.
  void check_params(const JobPlaces& places, const Needs* needs) {
    const Pairing& pairing = pairings_[places.pairing];
    const auto& [schedule, task] = *pairing.spec;
    if (!schedule || !task) return;
    Diagnostics faults;
    for (std::size_t rule = 0; rule < schedule->size(); ++rule) {
      surroundings_.check(schedule->preset(rule), *task->scope, {schedules_[pairing.schedule].base}, faults);
    }
    schedules_.report(pairing.schedule, std::exchange(faults, {}), places.schedule, texts_);
    if (needs == nullptr) return;
    CallChecker::check(*needs, *task->action(), *schedule, faults);
    tasks_.report(pairing.task, faults, places.schedule + pairing.action_offset, texts_);
  }

  void name_jobs() {
    JobNames names{jobs_};
    for (const auto [again, first] : names.claim_given()) {
      const auto [pairing, job, schedule] = places_[again];
      const std::string_view name = jobs_[again].name;
      // A script has its name from its file, so its schedule stands for it.
      const std::size_t width = job == schedule ? schedules_[pairings_[pairing].schedule].text.size() : name.size();
      texts_.report_duplicate("job", name, {job, job + static_cast<std::uint32_t>(width)}, {places_[first].job});
    }
    for (std::size_t position = 0; const Job& job : jobs_) {
      if (job.unnamed) {
        if (const auto tokens = pairings_[places_[position].pairing].tokens) names.make_up(position, *tokens);
      }
      ++position;
    }
  }

  Texts& texts_;
  const Reading& reading_;
  const Settings& settings_;
  const Definitions& outer_;
  Jobs jobs_;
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
  std::vector<Vocabulary> vocabularies_;
  std::vector<std::shared_ptr<Scope>> scopes_;
  SharedParts<std::shared_ptr<const Schedule>> schedules_;
  std::deque<std::pair<std::uint32_t, ast::Schedule>> waiting_for_sets_;
  SharedParts<std::shared_ptr<const Task>> tasks_;
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> pairing_index_;
  std::deque<Pairing> pairings_;
  std::deque<JobPlaces> places_;
  bool has_presets_ = false;
};

}  // namespace

Plan build(Texts texts, const Reading& reading, const Settings& settings, const Definitions& outer) {
  return Builder{texts, reading, settings, outer}.build();
}

}  // namespace sched::plan
