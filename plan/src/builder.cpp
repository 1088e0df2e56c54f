// Statements are taken as the parser yields them, so only distinct schedules and actions are ever kept. A name may be
// used above its definition, so whatever depends on names waits for `finish`.
#include "builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <map>

#include "calls.hpp"
#include "chains.hpp"
#include "crontab.hpp"
#include "file_sets.hpp"
#include "job_names.hpp"
#include "machine_checker.hpp"
#include "plan_lint.hpp"
#include "pools.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/print.hpp"
#include "sched/explain/lint.hpp"
#include "sched/grammar/parse.hpp"
#include "scopes.hpp"
#include "script.hpp"
#include "sets.hpp"
#include "shared_parts.hpp"

namespace sched::plan {
namespace {

constexpr std::uint32_t no_task = ~std::uint32_t{0};

/// A job's positions among the distinct schedules and tasks, and the places where it and those begin.
struct JobParts {
  std::uint32_t schedule;
  std::uint32_t task;
  std::uint32_t begin;
  std::uint32_t schedule_begin;
  std::uint32_t action_begin;
};

/// The params that an action leaves to its rules. They refer to its tree.
struct Unmet {
  ParamNeeds needs;
  std::shared_ptr<const ast::Action> action;
};

/// A job's positions among the distinct schedules and tasks.
using PartPair = std::pair<std::uint32_t, std::uint32_t>;

bool has_preset(const ast::Rule& rule) { return !rule.preset.empty(); }

class Builder {
 public:
  Builder(Texts& texts, const Reading& reading, const Settings& settings, const Definitions& outer)
      : texts_{texts}, reading_{reading}, settings_{settings}, outer_{outer} {}

  Plan build() {
    try {
      for (const Text& text : texts_.all()) read(text);
    } catch (const Diagnostic& past_limit) {
      texts_.report(past_limit);
      return {.reports = texts_.finish()};
    }
    Plan plan{.definitions = {.functions = calls_.finish()}};
    scopes_.finish(plan.definitions);
    files_.finish(plan);
    finish_schedules(plan.definitions.sets);
    plan.definitions.pools = pools_.all();
    const std::map<std::size_t, Unmet> unmet = finish_tasks();
    {
      JobNames names{jobs_};
      name_jobs(names, plan);
      chains_.link(names, [this](std::uint32_t position) { return spec_of(parts_[position]); });
      check_jobs(unmet);
      chains_.explain_unknown_sets(names);
    }
    check_defaults();
    if (settings_.lints()) lint_.finish(jobs_, calls_);
    for (const Text& text : texts_.all()) {
      if (text.fills_file) plan.files.emplace_back(text.source.name);
    }
    plan.reports = texts_.finish();
    if (has_errors(plan.reports)) return plan;
    make_specs();  // Only now, when the texts' memory is free.
    chains_.apply();
    plan.jobs = std::move(jobs_);
    plan.job_sources = std::move(job_sources_);
    return plan;
  }

 private:
  void read(const Text& text) {
    text_ = &text;
    scopes_.begin_text(text, reading_.user);
    // The same words mean more in a script, where `at 9am` repeats, so its schedule is shared with no other.
    use_zone(settings_.zone, text.kind == Text::Kind::script ? text.source.name : "");

    Diagnostics faults;
    const std::size_t first_job = jobs_.size();
    const auto take = [this](ast::Statement&& statement, std::string_view name_words = {}) {
      name_words_ = name_words;
      ++statements_;
      if (settings_.lints()) lint_.see(statement, *text_);
      std::visit([this](auto& part) { add(std::move(part)); }, statement);
    };
    if (reading_.parsed) {
      take(ast::Job{*reading_.parsed});
    } else if (text.kind == Text::Kind::script) {
      if (auto job = job_of_script(text.source, faults)) take(*std::move(job));
    } else if (text.kind == Text::Kind::crontab) {
      read_crontab(text.source.text, settings_, take, reading_.converted, faults);
    } else {
      using grammar::Actions;
      const bool phrases = reading_.kind == Reading::Kind::phrases;
      const auto holds = reading_.kind == Reading::Kind::one_job ? grammar::Holds::one_job : grammar::Holds::statements;
      for (auto& [name, kind] : grammar::parse_plan(text.source.text, take, faults,
                                                    phrases ? Actions::optional : Actions::required, holds)) {
        if (kind == grammar::FaultyDefinition::Kind::function) {
          calls_.stand_in_for(std::move(name));
        } else if (kind == grammar::FaultyDefinition::Kind::job) {
          chains_.stand_in_for(std::move(name));
        } else {
          sets_.stand_in_for(std::move(name));
        }
      }
    }
    scopes_.end_text();
    if (text.kind != Text::Kind::crontab) {
      for (Diagnostic& fault : faults) fault.quotes_text = true;
    }
    if (faults.empty()) faults = check_job_count();
    texts_.report(std::move(faults), text.base);
    if (!text.file.empty() && jobs_.size() > first_job) {
      job_sources_.push_back({text.source.name, first_job, jobs_.size() - first_job});
    }
  }

  /// What is wrong if a sound text has not the jobs that this reading is for.
  [[nodiscard]] Diagnostics check_job_count() const {
    if (reading_.kind == Reading::Kind::one_job && (statements_ != 1 || jobs_.empty())) {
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

  void add(ast::ZoneStatement line) {
    const std::string name = std::move(line.zone.value);
    if (const auto zone = settings_.zones->find(name)) return use_zone(*zone);
    texts_.report({place(line.zone.span, text_->base), fmt::format("unknown time zone '{}'", name),
                   settings_.zones->suggest(name)});
  }

  /// `user`, `folder`, `env` and `defaults`.
  template <class Line>
  void add(Line&& line) {
    scopes_.add(std::forward<Line>(line));
  }

  void add(ast::SetDefinition definition) {
    files_.replace_files(definition.set, text_->base, scopes_.folder());
    sets_.define(std::move(definition), text_->base);
  }
  void add(ast::PoolDefinition&& pool) { pools_.define(pool, text_->base); }
  void add(ast::FunctionDefinition definition) {
    scopes_.add_function(definition.name.value);
    calls_.define(std::move(definition), text_->base);
  }

  void add(ast::Job&& job) {
    const std::uint32_t base = text_->base;
    if (jobs_.size() == limits::jobs) {
      throw Diagnostic{place(job.span, base), fmt::format("this {} is over the limit of {} jobs",
                                                          settings_.crontab ? "crontab" : "plan", limits::jobs)};
    }
    const std::uint32_t schedule_begin = job.name ? job.schedule.span.begin : job.span.begin;
    const std::uint32_t action_begin = job.action ? job.action->span.begin : job.span.end;
    const std::uint32_t schedule_end = text_->kind == Text::Kind::script ? job.span.end : action_begin;
    const std::string phrase = job.name || job.action ? "" : phrase_name(job);
    if (!job.upstreams.empty()) chains_.note(next_job(), job, base);
    const std::uint32_t schedule = share(std::move(job.schedule), place({schedule_begin, schedule_end}, base));
    const std::uint32_t task =
        job.action ? share(std::move(*job.action), place({action_begin, job.span.end}, base)) : no_task;
    parts_.push_back({schedule, task, base + job.span.begin, base + schedule_begin, base + action_begin});
    if (job.name) {
      jobs_.emplace_back(job.name->value, nullptr);
      return;
    }
    const std::string_view words = name_words_.empty() ? texts_.words(place(job.span, base)) : name_words_;
    jobs_.emplace_back(phrase, nullptr).unnamed = true;
    if (!job.action || reading_.kind == Reading::Kind::one_job) return;
    const auto [tokens, fresh] = tokens_.try_emplace({schedule, task});
    if (fresh) tokens->second = grammar::hash_tokens(words);
  }

  /// A phrase is known by its words, unless they hold the values of a preset.
  [[nodiscard]] std::string phrase_name(const ast::Job& phrase) const {
    if (std::ranges::any_of(phrase.schedule.rules, has_preset)) return ast::print_redacted(phrase.schedule);
    return printable(texts_.words(place(phrase.span, text_->base)));
  }

  [[nodiscard]] std::uint32_t next_job() const { return static_cast<std::uint32_t>(jobs_.size()); }

  std::uint32_t share(ast::RuleList&& syntax, Span words) {
    const std::uint32_t zone = zone_;
    // The same path means another file in another folder.
    if (texts_.words(words).find('%') != std::string_view::npos)
      use_zone(Zone{vocabularies_[zone].zone}, text_->source.name + ':' + scopes_.folder().native());
    const auto [position, fresh] = schedules_.add({words, std::exchange(zone_, zone), next_job()});
    if (!fresh || syntax.rules.empty()) return position;  // A follower has the schedule of its leader.
    for_each_set(syntax, [this](ast::Set& set) {
      files_.replace_files(set, text_->base, scopes_.folder());
      sets_.note_uses(set, text_->base);
    });
    has_presets_ = has_presets_ || std::ranges::any_of(syntax.rules, has_preset);
    if (needs_named_sets(syntax)) {
      waiting_for_sets_.emplace_back(position, std::move(syntax));
    } else {
      compile(position, std::move(syntax), true);
    }
    return position;
  }

  /// An action of one job is kept as text, to save memory, and one of several jobs as a tree, to save time.
  std::uint32_t share(ast::Action&& action, Span words) {
    const std::uint32_t context = scopes_.for_job();
    const std::shared_ptr<Scope>& scope = scopes_.all()[context];
    const auto [position, fresh] = tasks_.add({words, context, next_job()});
    std::shared_ptr<const Task>& task = tasks_[position].value;
    if (!fresh) {
      if (!task->has_tree()) task = std::make_shared<const Task>(*task->action(), scope);
      return position;
    }
    for (const ast::Param& param : reading_.params) {
      std::erase_if(action.options.params, [&param](const ast::Param& own) { return same_name(own.name, param.name); });
      action.options.params.push_back(param);
    }
    if (scope->defaults) action.options.inherit(*scope->defaults);
    self_contained_.push_back(CallChecker::is_self_contained(action));
    if (text_->kind == Text::Kind::plan && reading_.kind != Reading::Kind::one_job) {
      const auto begin = static_cast<std::uint32_t>(scope->actions.size());
      scope->actions += texts_.words(words);
      task = std::make_shared<const Task>(action.options, scope, Span{begin, begin + words.end - words.begin});
    } else {
      task = std::make_shared<const Task>(std::move(action), scope);
    }
    return position;
  }

  void compile(std::uint32_t position, ast::RuleList&& syntax, bool may_warn) {
    auto& part = schedules_[position];
    Diagnostics faults;
    part.value = files_.compile(std::move(syntax), vocabularies_[part.context], faults);
    if (part.value && may_warn && settings_.lints()) lint(Timeline{part.value, settings_.now}, faults);
    for (Diagnostic& fault : faults) fault.span = place(fault.span, texts_.at(part.place).base);
    schedules_.keep_faults(position, std::move(faults));
  }

  void finish_schedules(const std::shared_ptr<const SetLibrary>& sets) {
    for (Vocabulary& vocabulary : vocabularies_) vocabulary.sets = sets;
    for (; !waiting_for_sets_.empty(); waiting_for_sets_.pop_front()) {
      auto& [position, syntax] = waiting_for_sets_.front();
      compile(position, std::move(syntax), !sets_.has_stand_ins());
    }
  }

  /// Checks the actions. Returns what they leave to their rules, for those that leave anything.
  std::map<std::size_t, Unmet> finish_tasks() {
    std::map<std::size_t, Unmet> unmet;
    const bool check_all = calls_.hides_built_in();
    for (std::size_t position = 0; position < tasks_.size(); ++position) {
      if (self_contained_[position] && !check_all) continue;
      auto& part = tasks_[position];
      const auto action = part.value->action();
      const std::uint32_t base = part.place.begin - action->span.begin;
      Diagnostics faults;
      if (ParamNeeds needs = calls_.check(*action, base, faults); !needs.empty())
        unmet[position] = {std::move(needs), action};
      machine_.check_action(*action, *part.value->scope, base, faults);
      if (std::vector<Pool> pools = pools_.used_by(action->options, base, faults); !pools.empty())
        part.value = std::make_shared<const Task>(*action, part.value->scope, Links{.pools = std::move(pools)});
      tasks_.keep_faults(position, std::move(faults));
    }
    return unmet;
  }

  void check_jobs(const std::map<std::size_t, Unmet>& unmet) {
    for (std::uint32_t position = 0; const JobParts& job : parts_) {
      schedules_.repeat_faults(job.schedule, job.schedule_begin);
      tasks_.repeat_faults(job.task, job.action_begin);
      if (has_presets_) check_presets(job);
      if (const auto found = unmet.find(job.task); found != unmet.end()) check_needs(position, found->second);
      ++position;
    }
  }

  void check_defaults() {
    Diagnostics faults;
    for (const auto& options : scopes_.defaults()) {
      (void)calls_.check({{ast::Sequence{}}, *options}, 0, faults);
      (void)pools_.used_by(*options, 0, faults);
    }
    texts_.report(std::move(faults), 0);
  }

  // What only a schedule and a task together can tell.

  void check_presets(const JobParts& job) {
    const auto& part = schedules_[job.schedule];
    if (!part.value || job.task == no_task) return;
    Diagnostics faults;
    for (std::size_t rule = 0; rule < part.value->size(); ++rule) {
      for (const ast::Param& param : part.value->preset(rule))
        machine_.check_value(param.value, *tasks_[job.task].value->scope, {texts_.at(part.place).base}, faults);
    }
    schedules_.report(job.schedule, faults, job.schedule_begin);
  }

  void check_needs(std::uint32_t position, const Unmet& unmet) {
    const JobParts& job = parts_[position];
    const auto& schedule = schedules_[job.schedule].value;
    Diagnostics faults;
    if (chains_.has_upstreams(position)) {
      chains_.check(position, unmet.needs, *unmet.action, faults);
    } else if (schedule) {
      CallChecker::check(unmet.needs, *unmet.action, *schedule, faults);
    }
    tasks_.report(job.task, faults, job.action_begin);
  }

  [[nodiscard]] JobSpec spec_of(const JobParts& job) {
    return {schedules_[job.schedule].value, job.task == no_task ? nullptr : tasks_[job.task].value};
  }

  void name_jobs(JobNames& names, Plan& plan) {
    for (std::uint32_t again = 0; again < parts_.size(); ++again) {
      const std::uint32_t first = jobs_[again].unnamed ? again : names.claim(again);
      if (first == again) continue;
      const JobParts& job = parts_[again];
      const std::string_view name = jobs_[again].name;
      // A script has its name from its file, so its schedule stands for it.
      const Span words = job.begin == job.schedule_begin
                             ? schedules_[job.schedule].place
                             : Span{job.begin, job.begin + static_cast<std::uint32_t>(name.size())};
      texts_.report_duplicate("job", name, words, {parts_[first].begin});
    }
    for (std::uint32_t position = 0; position < jobs_.size() && !tokens_.empty(); ++position) {
      const JobParts& job = parts_[position];
      const auto tokens = tokens_.find({job.schedule, job.task});
      if (!jobs_[position].unnamed || tokens == tokens_.end()) continue;
      if (auto alone = names.make_up(position, tokens->second, texts_.at({job.begin}).base)) {
        plan.names_alone.emplace_back(position, *std::move(alone));
      }
    }
  }

  /// One spec for each distinct pairing. Most are the first of their schedule or of their task, and need no index.
  /// It goes backwards, so that the specs take the memory of the parts that it is done with.
  void make_specs() {
    boost::unordered_flat_map<PartPair, std::uint32_t> first_jobs;
    for (; !parts_.empty(); parts_.pop_back()) {
      const auto position = static_cast<std::uint32_t>(parts_.size() - 1);
      const JobParts& job = parts_.back();
      const auto is_twin = [&](std::uint32_t other) {
        return parts_[other].schedule == job.schedule && parts_[other].task == job.task;
      };
      std::uint32_t twin = schedules_[job.schedule].first_job;
      if (!is_twin(twin) && job.task != no_task) twin = tasks_[job.task].first_job;
      if (!is_twin(twin)) twin = first_jobs.try_emplace({job.schedule, job.task}, position).first->second;
      if (!jobs_[twin].spec) jobs_[twin].spec = std::make_shared<const JobSpec>(spec_of(job));
      jobs_[position].spec = jobs_[twin].spec;
      schedules_.drop_for(position);
      tasks_.drop_for(position);
    }
  }

  Texts& texts_;
  const Reading& reading_;
  const Settings& settings_;
  const Definitions& outer_;
  Jobs jobs_;
  SetCollector sets_{texts_};
  FileSetReader files_{texts_, sets_, settings_, outer_, reading_.kind == Reading::Kind::one_job};
  CallChecker calls_{texts_, outer_.functions, settings_.host_functions, reading_.kind == Reading::Kind::phrases};
  MachineChecker machine_{texts_, settings_, calls_};
  ScopeCollector scopes_{machine_, outer_};
  PlanLint lint_{texts_};
  PoolCollector pools_{texts_, outer_.pools};
  ChainLinker chains_{texts_, jobs_, outer_, settings_.now};

  // What holds for the next statement.
  const Text* text_ = nullptr;
  std::string_view name_words_;  ///< Empty if they are its own words.
  std::uint32_t zone_ = 0;

  std::map<std::pair<std::string, std::string>, std::uint32_t> zone_positions_;
  std::vector<Vocabulary> vocabularies_;
  SharedParts<Schedule> schedules_{texts_};
  std::deque<std::pair<std::uint32_t, ast::RuleList>> waiting_for_sets_;
  SharedParts<Task> tasks_{texts_};
  std::vector<bool> self_contained_;                           ///< Of each task.
  std::deque<JobParts> parts_;                                 ///< Of each job.
  boost::unordered_flat_map<PartPair, std::uint64_t> tokens_;  ///< The hashes of the statements of unnamed jobs.
  std::vector<JobFile> job_sources_;
  std::size_t statements_ = 0;
  bool has_presets_ = false;
};

}  // namespace

Plan build(Texts texts, const Reading& reading, const Settings& settings, const Definitions& outer) {
  return Builder{texts, reading, settings, outer}.build();
}

}  // namespace sched::plan
