#include "run/step_cursor.hpp"

#include "run/params.hpp"

namespace sched::runtime {
namespace {

/// Functions that each call the next twice could otherwise fill the memory from a few lines.
constexpr std::size_t most_branches = 100'000;

}  // namespace

StepCursor::StepCursor(const ast::Step& action, const ast::Params& with, const RunRequest& request)
    : with_(with), request_(request) {
  add_branch(action, nullptr);
}

StepCursor::Branch& StepCursor::add_branch(const ast::Step& step, Branch* parent) {
  Branch& branch = ready_.emplace_back();
  branch.place_ = std::prev(ready_.end());
  branch.parent_ = parent;
  branch.stack_.push_back({{&step, 1}});
  if (parent == nullptr) return branch;
  ++parent->unfinished_children_;
  branch.tried_ = parent->tried_;
  branch.named_ = parent->named_;
  branch.stack_.back().params = parent->stack_.back().params;
  branch.stack_.back().function = parent->function();
  return branch;
}

StepCursor::Branch* StepCursor::move() {
  Branch& branch = ready_.front();
  waiting_.splice(waiting_.end(), ready_, branch.place_);
  branch.obstacle_.clear();
  try {
    if (enter(branch)) return nullptr;
  } catch (const std::runtime_error& error) {
    branch.obstacle_ = error.what();
  }
  return &branch;
}

bool StepCursor::enter(Branch& branch) {
  auto& inherited = branch.stack_.back().params;
  if (!inherited) inherited = std::make_shared<const Params>(job_params(request_, with_));
  if (std::exchange(branch.stack_.back().results, results_.revision()) != results_.revision()) {
    inherited = std::make_shared<const Params>(results_.laid_over(*inherited));
  }
  const ast::Step& step = branch.step();

  if (const auto* parallel = std::get_if<ast::Parallel>(&step.value)) {
    if (ready_.size() + waiting_.size() + failed_.size() + parallel->steps.size() > most_branches) {
      throw std::runtime_error("more than 100,000 steps side by side");
    }
    for (const ast::Step& side : parallel->steps) add_branch(side, &branch);
    if (parallel->steps.empty()) succeeded(branch);
    return true;
  }

  if (const auto* attempt = std::get_if<ast::Try>(&step.value)) {
    Branch& child = add_branch(attempt->steps.front(), &branch);
    child.tried_ = child.begins_try_ = true;
    return true;
  }

  if (const auto* named = std::get_if<ast::NamedStep>(&step.value)) {
    Branch& child = add_branch(named->steps.front(), &branch);
    child.name_ = &named->name;
    child.named_ = true;
    return true;
  }

  Branch::Frame inner;
  if (const auto* sequence = std::get_if<ast::Sequence>(&step.value)) {
    inner = {sequence->steps, inherited};
  } else if (const auto* call = std::get_if<ast::Call>(&step.value)) {
    const Functions& functions = *request_.scope().functions;
    const auto found = functions.find(call->name);
    if (found == functions.end()) return false;
    const ast::FunctionDefinition& function = found->second;
    inner = {
        {&function.body, 1}, std::make_shared<const Params>(call_params(function, *call, *inherited, request_)), call};
  } else {
    return false;
  }
  if (branch.function() != nullptr) inner.function = branch.function();
  branch.pass_step();
  branch.stack_.push_back(std::move(inner));
  unwind(&branch);
  return true;
}

std::string StepCursor::offer_result(Branch& branch, const std::string& text) {
  for (Branch* within = &branch; within != nullptr && !text.empty(); within = within->parent_) {
    if (within->name_ == nullptr) continue;
    if (std::string fault = results_.fault(*within->name_, text); !fault.empty()) return fault;
    within->result_ = text;
  }
  return {};
}

void StepCursor::succeeded(Branch& branch) {
  branch.pass_step();
  unwind(&branch);
}

/// Makes a waiting branch ready for its next step. One that has none ends, and the last to end moves its parent on.
void StepCursor::unwind(Branch* branch) {
  while (true) {
    if (branch->given_up_) branch->stack_.clear();
    while (!branch->stack_.empty() && branch->stack_.back().steps.empty()) branch->stack_.pop_back();
    if (!branch->stack_.empty()) break;
    if (branch->name_ != nullptr && !branch->given_up_) results_.set(*branch->name_, std::move(branch->result_));
    Branch* parent = branch->parent_;
    waiting_.erase(branch->place_);
    if (parent == nullptr || --parent->unfinished_children_ > 0) return;
    parent->pass_step();
    branch = parent;
  }
  ready_.splice(ready_.begin(), waiting_, branch->place_);
}

void StepCursor::failed(Branch& branch) { failed_.splice(failed_.end(), waiting_, branch.place_); }

void StepCursor::give_up(Branch& branch) {
  Branch* within = &branch;
  for (; !within->begins_try_; within = within->parent_) within->given_up_ = true;
  within->given_up_ = true;
  unwind(&branch);
}

void StepCursor::retry() { ready_.splice(ready_.begin(), failed_); }

}  // namespace sched::runtime
