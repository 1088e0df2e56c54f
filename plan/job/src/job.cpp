#include "sched/job/job.hpp"

#include "sched/ast/walk.hpp"
#include "sched/grammar/parse.hpp"

namespace sched {
namespace {

bool hides_step_words(const Functions& functions) {
  return functions.contains("try") || functions.contains("notify") || functions.contains("wait");
}

}  // namespace

NameMap<const ast::FunctionDefinition*> functions_called(const ast::Step& step, const Functions& functions) {
  NameMap<const ast::FunctionDefinition*> called;
  for (std::vector pending{&step}; !pending.empty();) {
    const ast::Step& body = *pending.back();
    pending.pop_back();
    ast::for_each_leaf(body, [&](const ast::Step& leaf) {
      const auto* call = std::get_if<ast::Call>(&leaf.value);
      if (call == nullptr) return;
      const auto found = functions.find(call->name);
      const ast::FunctionDefinition* function = found == functions.end() ? nullptr : &found->second;
      if (called.emplace(call->name, function).second && function != nullptr) pending.push_back(&function->body);
    });
  }
  return called;
}

void prefer_own_functions(ast::Step& step, const Functions& functions) {
  if (!hides_step_words(functions)) return;
  ast::for_each_step(step, [&functions](ast::Step& part) {
    const auto call_before = [&part](std::string name, ast::Step next) {
      part.value = ast::Sequence{{ast::Step{ast::Call{std::move(name)}, part.span}, std::move(next)}};
    };
    if (auto* attempt = std::get_if<ast::Try>(&part.value); attempt != nullptr && functions.contains("try"))
      return call_before("try", std::move(attempt->steps.front()));
    auto* call = std::get_if<ast::Call>(&part.value);
    if (call == nullptr || call->arguments.empty() || !functions.contains(call->name)) return;
    const ast::Value& first = call->arguments.front();
    if (first.kind == ast::Value::Kind::url) {
      call_before(call->name, {ast::HttpRequest{.url = {.text = first.text, .span = first.span}}, first.span});
    } else if (first.kind == ast::Value::Kind::path) {
      call_before(call->name, {ast::RunFile{first.text}, first.span});
    }
  });
}

Task::Task(const ast::Options& options, std::shared_ptr<const Scope> its_scope, Span text)
    : scope(std::move(its_scope)),
      jitter(options.jitter),
      overlap(options.overlap),
      missed(options.missed),
      on_failure(options.on_failure.has_value()),
      on_success(options.on_success.has_value()),
      text_(text) {}

Task::Task(ast::Action action, std::shared_ptr<const Scope> its_scope, Links links)
    : Task(action.options, std::move(its_scope), {}) {
  tree_ = std::make_shared<const Tree>(std::move(action), links == no_links ? ast::Box<Links>{} : std::move(links));
}

std::string_view Task::text() const {
  return std::string_view{scope->actions}.substr(text_.begin, text_.end - text_.begin);
}

std::shared_ptr<const ast::Action> Task::action() const {
  const bool hidden = scope->functions && hides_step_words(*scope->functions);
  if (tree_ && !hidden) return {tree_, &tree_->action};
  Diagnostics none;
  const auto action =
      std::make_shared<ast::Action>(tree_ ? tree_->action : grammar::parse_action(text(), none).value());
  ast::Options& options = action->options;
  if (scope->defaults) options.inherit(*scope->defaults);
  if (hidden) {
    prefer_own_functions(action->step, *scope->functions);
    if (options.on_failure) prefer_own_functions(*options.on_failure, *scope->functions);
    if (options.on_success) prefer_own_functions(*options.on_success, *scope->functions);
  }
  return action;
}

NameMap<bool> result_names(const Task& task) {
  NameMap<bool> names;
  const auto note = [&names](const ast::Step& step) {
    if (const auto* named = std::get_if<ast::NamedStep>(&step.value)) names.emplace(named->name, true);
  };
  const auto action = task.action();
  ast::for_each_step(action->step, note);
  for (const auto& [name, function] : functions_called(action->step, *task.scope->functions)) {
    if (function != nullptr) ast::for_each_step(function->body, note);
  }
  return names;
}

}  // namespace sched
