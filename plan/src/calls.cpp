#include "calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "open_functions.hpp"
#include "sched/ast/limits.hpp"
#include "sched/ast/walk.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/job/alerting.hpp"
#include "sched/prelude/prelude.hpp"
#include "sched/text/plural.hpp"

namespace sched::plan {
namespace {

using ValueKind = ast::Value::Kind;

/// Thirty functions that each call the next twice would make a billion steps of one run.
constexpr std::uint64_t most_steps = 100'000;

Diagnostic wrong_count(const ast::Call& call, Span at, std::size_t least, std::size_t most) {
  const std::string count = most == 0 ? "no arguments" : (least == most ? "" : "at most ") + counted(most, "argument");
  return {at, fmt::format("'{}' takes {}, found {}", call.name, count, call.arguments.size())};
}

void check_planned_job(const ast::Value& text, const Site& site, Diagnostics& faults) {
  Diagnostics inner;
  const auto job = grammar::parse_phrase(text.text, inner);
  if (job && !job->action) inner.push_back({{}, "expected 'do' and an action"});
  for (Diagnostic& fault : inner) {
    faults.push_back(
        {site(text.span), "in the job to plan: " + fault.message, std::move(fault.hint), fault.severity, true});
  }
}

bool is_web_address(std::string_view text) {
  return same_name(text.substr(0, 7), "http://") || same_name(text.substr(0, 8), "https://");
}

void check_built_in(const prelude::Signature& signature, const ast::Step& step, const Site& site, Diagnostics& faults) {
  using Takes = prelude::Signature::Takes;
  const auto& call = std::get<ast::Call>(step.value);
  const auto example = [&signature] { return fmt::format("for example: {}", signature.example); };
  if (call.arguments.size() < signature.least || call.arguments.size() > signature.most) {
    faults.push_back(wrong_count(call, site(step.span), signature.least, signature.most));
    faults.back().hint = example();
    return;
  }
  for (const ast::Value& argument : call.arguments) {
    if (argument.kind == ValueKind::param || argument.kind == ValueKind::env) continue;
    if (argument.kind == ValueKind::url || argument.kind == ValueKind::path) continue;
    const bool wants_duration = signature.takes == Takes::duration;
    if (signature.takes != Takes::anything &&
        argument.kind != (wants_duration ? ValueKind::duration : ValueKind::string)) {
      faults.push_back({site(argument.span),
                        fmt::format("'{}' takes a {}", call.name, wants_duration ? "duration" : "string"), example()});
    } else if (signature.takes == Takes::job) {
      check_planned_job(argument, site, faults);
    } else if (signature.takes == Takes::url && !is_web_address(argument.text)) {
      faults.push_back({site(argument.span), "expected a URL that begins with 'http://' or 'https://'", example()});
    } else if (signature.takes == Takes::addresses && mail_addresses(argument.text).empty()) {
      faults.push_back({site(argument.span), "expected plain mail addresses, with commas between them", example()});
    }
  }
}

template <class Named>
bool has_name(const std::vector<Named>& all, std::string_view name) {
  return std::ranges::any_of(all, [name](const Named& one) { return same_name(one.name, name); });
}

template <class Named>
std::string nearest_name(const std::vector<Named>& all, std::string_view name) {
  std::vector<std::string_view> names(all.size());
  std::ranges::transform(all, names.begin(), &Named::name);
  return did_you_mean(name, names);
}

}  // namespace

CallChecker::CallChecker(Texts& texts, std::shared_ptr<const Functions> outer,
                         const std::vector<std::string>& host_functions, bool any_function)
    : texts_{texts}, functions_{std::move(outer)}, any_function_{any_function} {
  for (const std::string& name : host_functions) stand_in_for(name);
}

void CallChecker::define(ast::FunctionDefinition definition, std::uint32_t base) {
  const std::string name = definition.name.value;
  if (texts_.define(places_, "function", name, place(definition.name.span, base)))
    own_.emplace(name, std::move(definition));
}

std::shared_ptr<const Functions> CallChecker::finish() {
  if (!own_.empty() || !functions_) {
    if (functions_) own_.insert(functions_->begin(), functions_->end());
    for (auto& entry : own_) prefer_own_functions(entry.second.body, own_);
    functions_ = std::make_shared<const Functions>(std::move(own_));
  }
  Diagnostics faults;
  CommandParams commands{*functions_};
  for (const auto& [name, at] : places_) {
    const ast::FunctionDefinition& function = *find(name);
    summarise(function, at, faults);
    if (!function.open) continue;
    for (const std::string_view param : commands.of(function.body)) {
      faults.push_back({at, fmt::format("'{}' cannot be open, since it runs the param '{}' as a command", name, param),
                        "a command can read it, quoted, from a variable SCHED_PARAM_NAME"});
    }
  }
  texts_.report(std::move(faults), 0);
  return functions_;
}

bool CallChecker::is_self_contained(const ast::Action& action) {
  bool contained = action.options.pools.empty();
  std::uint64_t steps = 0;
  Diagnostics faults;
  const auto note = [&](const ast::Value& value) {
    contained &= value.kind != ValueKind::param && value.kind != ValueKind::env;
  };
  for (const ast::Param& param : action.options.params) note(param.value);
  const auto look_at = [&](const ast::Step& step) {
    for_each_value(step, note);
    const auto* call = std::get_if<ast::Call>(&step.value);
    const prelude::Signature* signature = call != nullptr ? prelude::find_function(call->name) : nullptr;
    if (signature != nullptr) check_built_in(*signature, step, {}, faults);
    contained &= (call == nullptr || signature != nullptr) && !std::holds_alternative<ast::RunFile>(step.value) &&
                 !std::holds_alternative<ast::NamedStep>(step.value);
    ++steps;
  };
  for_each_step(action.step, look_at);
  if (action.options.on_failure) for_each_step(*action.options.on_failure, look_at);
  if (action.options.on_success) for_each_step(*action.options.on_success, look_at);
  return contained && faults.empty() && steps <= most_steps;
}

bool CallChecker::hides_built_in() const {
  return find("try") != nullptr || std::ranges::any_of(prelude::functions(), [this](const auto& built_in) {
           return find(built_in.name) != nullptr;
         });
}

bool CallChecker::is_built_in(std::string_view name) const {
  return find(name) == nullptr && !unchecked_.contains(name);
}

const ast::FunctionDefinition* CallChecker::find(std::string_view name) const {
  const auto found = functions_->find(name);
  return found == functions_->end() ? nullptr : &found->second;
}

Site CallChecker::site_of(const ast::FunctionDefinition& function, Span call) const {
  const auto own = places_.find(function.name.value);
  return own == places_.end() ? Site{.stand_in = call} : Site{.base = texts_.at(own->second).base};
}

std::string CallChecker::suggest(std::string_view name) {
  if (same_name(name, "try")) return "'try' goes before a step, as in: try shell \"command\"";
  if (known_names_.empty()) {
    for (const auto& entry : *functions_) known_names_.emplace_back(entry.first);
    for (const auto& entry : unchecked_) known_names_.emplace_back(entry.first);
    for (const prelude::Signature& signature : prelude::functions()) known_names_.push_back(signature.name);
    known_names_.emplace_back("shell");
  }
  std::string guess = texts_.suggest(name, known_names_);
  return guess.empty() ? fmt::format("to run a file write %{0}, and for a shell command \"{0}\"", name) : guess;
}

void CallChecker::Summary::need(std::string_view name, ParamNeed why) {
  if (!results.contains(name)) needs.emplace(name, std::move(why));
}

void CallChecker::Summary::set(std::string_view name) {
  if (results.insert(name).second) latest.push_back(name);
  if (const auto early = needs.find(name); early != needs.end() && early->second.hint.empty())
    early->second.hint = fmt::format("'{}:' sets it only for the steps that come after its own", name);
}

void CallChecker::add_step(const ast::Step& step, const Site& site, Summary& summary, Diagnostics& faults) {
  if (const auto* group = std::get_if<ast::Parallel>(&step.value)) return add_sides(*group, site, summary, faults);
  std::visit(
      [&](const auto& kind) {
        if constexpr (requires { kind.steps; }) {
          for (const ast::Step& part : kind.steps) add_step(part, site, summary, faults);
        } else {
          add_leaf(step, site, summary, faults);
        }
      },
      step.value);
  const auto* named = std::get_if<ast::NamedStep>(&step.value);
  if (named == nullptr) return;
  if (std::holds_alternative<ast::Parallel>(named->steps.front().value)) {
    faults.push_back({site(step.span), "steps that run at once have no last line to keep",
                      fmt::format("name one of them, as in '({}: %a & %b)'", named->name)});
  }
  if (!callers_.empty() && has_name(callers_.back()->parameters, named->name)) {
    faults.push_back({site(step.span), fmt::format("'{}' is a param of this function", named->name),
                      "give the result another name"});
  }
  summary.set(named->name);
}

/// No side sees the results of another.
void CallChecker::add_sides(const ast::Parallel& group, const Site& site, Summary& summary, Diagnostics& faults) {
  const std::size_t before = summary.latest.size();
  std::set<std::string_view, NameOrder> all;
  for (const ast::Step& side : group.steps) {
    add_step(side, site, summary, faults);
    for (; summary.latest.size() > before; summary.latest.pop_back()) {
      const std::string_view name = summary.latest.back();
      summary.results.erase(name);
      if (all.insert(name).second) continue;
      faults.push_back({site(side.span), fmt::format("two steps that run at once both set '{}'", name),
                        "give the two results different names"});
    }
  }
  for (const std::string_view name : all) summary.set(name);
}

void CallChecker::add_leaf(const ast::Step& leaf, const Site& site, Summary& summary, Diagnostics& faults) {
  ++summary.steps;
  for_each_value(leaf, [&](const ast::Value& value) {
    if (value.kind == ValueKind::param) summary.need(value.text, {site(value.span)});
  });
  const auto* call = std::get_if<ast::Call>(&leaf.value);
  if (call == nullptr) return;
  if (const ast::FunctionDefinition* function = find(call->name)) {
    return add_call(*function, *call, site(leaf.span), summary, faults);
  }
  if (unchecked_.contains(call->name)) return;
  if (const prelude::Signature* signature = prelude::find_function(call->name)) {
    check_built_in(*signature, leaf, site, faults);
  } else if (!any_function_) {
    const Span name{leaf.span.begin, leaf.span.begin + static_cast<std::uint32_t>(call->name.size())};
    faults.push_back({site(name), fmt::format("unknown function '{}'", call->name), suggest(call->name)});
  }
}

void CallChecker::add_call(const ast::FunctionDefinition& function, const ast::Call& call, Span at, Summary& summary,
                           Diagnostics& faults) {
  const auto& parameters = function.parameters;
  if (call.arguments.size() > parameters.size()) faults.push_back(wrong_count(call, at, 0, parameters.size()));
  for (std::size_t i = call.arguments.size(); i < parameters.size(); ++i) {
    if (!parameters[i].fallback) summary.need(parameters[i].name, {at, function.name.value});
  }
  const Summary* callee = summarise(function, at, faults);
  if (callee == nullptr) return;
  for (auto [name, need] : callee->needs) {
    // A job that leaves a required param unfilled is at fault; an undeclared `:param` is more likely a slip in the
    // body.
    if (!need.function.empty()) need.place = at;
    summary.need(name, std::move(need));
  }
  for (const std::string_view name : callee->latest) summary.set(name);
  summary.depth = std::max(summary.depth, callee->depth);
  summary.steps += callee->steps;
}

const CallChecker::Summary* CallChecker::summarise(const ast::FunctionDefinition& function, Span call,
                                                   Diagnostics& faults) {
  if (const auto known = summaries_.find(&function); known != summaries_.end()) return &known->second;
  const std::string& name = function.name.value;
  if (const auto first = std::ranges::find(callers_, &function); first != callers_.end()) {
    std::string cycle;
    std::for_each(first, callers_.end(), [&cycle](const auto* caller) { cycle += caller->name.value + " -> "; });
    faults.push_back({call, fmt::format("'{}' is recursive: {}{}", name, cycle, name),
                      "a function cannot call itself; to repeat it, use a schedule or 'retry'"});
    return nullptr;
  }
  const auto too_deep = [] { return fmt::format("calls can nest {} deep at most", limits::nesting); };
  if (std::ssize(callers_) == limits::nesting) {
    faults.push_back({call, too_deep()});
    return nullptr;
  }

  Summary summary;
  const Site site = site_of(function, call);
  callers_.push_back(&function);
  add_step(function.body, site, summary, faults);
  callers_.pop_back();
  for (const ast::Parameter& parameter : function.parameters) summary.needs.erase(parameter.name);
  for (auto& [param, need] : summary.needs) {
    if (need.function.empty() && need.hint.empty()) need.hint = nearest_name(function.parameters, param);
  }
  if (++summary.depth > limits::nesting || summary.steps > most_steps) {
    faults.push_back({site(function.name.span),
                      summary.steps > most_steps
                          ? fmt::format("'{}' comes to more than the limit of {} steps a run", name, most_steps)
                          : too_deep()});
    summary = {};
  }
  return &summaries_.emplace(&function, std::move(summary)).first->second;
}

ParamNeeds CallChecker::check(const ast::Action& action, std::uint32_t base, Diagnostics& faults) {
  Summary summary;
  add_step(action.step, {base}, summary, faults);
  for (const auto* hook : {&action.options.on_failure, &action.options.on_success}) {
    if (!*hook) continue;
    Summary own{.results = summary.results};
    own.results.insert(hook_param_names.begin(), hook_param_names.end());
    add_step(**hook, {base}, own, faults);
    summary.needs.merge(own.needs);
    summary.steps += own.steps;
  }
  if (summary.steps > most_steps) {
    faults.push_back({place(action.span, base),
                      fmt::format("this action comes to more than the limit of {} steps a run", most_steps)});
  }
  for (const ast::Param& param : action.options.params) summary.needs.erase(param.name);
  return std::move(summary.needs);
}

void CallChecker::check(const ParamNeeds& needs, const ast::Action& action, const Schedule& schedule,
                        Diagnostics& faults) {
  for (const auto& [name, need] : needs) {
    std::size_t presets = 0;
    for (std::size_t rule = 0; rule < schedule.size(); ++rule) presets += has_name(schedule.preset(rule), name) ? 1 : 0;
    if (presets == schedule.size()) continue;
    const bool required = !need.function.empty();
    std::string hint = need.hint.empty() && !required ? nearest_name(action.options.params, name) : need.hint;
    if (hint.empty() && std::ranges::count(hook_param_names, lower_case(name)) > 0) {
      hint = fmt::format("only 'on-failure' and 'on-success' are given it; or add: with [{}: \"value\"]", name);
    }
    if (presets != 0) {
      hint = "only some of the job's rules preset it";
    } else if (hint.empty()) {
      hint = fmt::format("{}add to the job: with [{}: \"value\"]", required ? "pass it as an argument, or " : "", name);
    }
    faults.push_back({need.place,
                      required ? fmt::format("'{}' needs the param '{}'", need.function, name)
                               : fmt::format("unknown param ':{}'", name),
                      std::move(hint)});
  }
}

}  // namespace sched::plan
