// Where a run stands among its sequences, parallels and plan functions. It starts nothing and never recurses.
#pragma once

#include <list>
#include <span>

#include "run/results.hpp"
#include "sched/runtime/registry.hpp"

namespace sched::runtime {

/// A branch that fails stays at its step, and the branches around it wait. So an attempt is over when nothing moves,
/// and the next one begins by waking the branches that failed.
class StepCursor {
 public:
  /// One line of steps, taken in order.
  class Branch {
   public:
    [[nodiscard]] const ast::Step& step() const { return stack_.back().steps.front(); }
    [[nodiscard]] const Params& params() const { return *stack_.back().params; }
    /// The outermost call of a plan's function that the step is in, or null.
    [[nodiscard]] const ast::Call* function() const { return stack_.back().function; }
    /// If not empty, why the step cannot even start.
    [[nodiscard]] const std::string& obstacle() const { return obstacle_; }
    /// It is within a `try`.
    [[nodiscard]] bool tried() const { return tried_; }
    /// It is within a `name: STEP`.
    [[nodiscard]] bool named() const { return named_; }

   private:
    friend class StepCursor;
    struct Frame {
      std::span<const ast::Step> steps;  ///< Those still to do.
      std::shared_ptr<const Params> params;
      const ast::Call* function = nullptr;
      std::size_t results = 0;  ///< The revision of those that `params` hold.
    };
    void pass_step() { stack_.back().steps = stack_.back().steps.subspan(1); }

    std::vector<Frame> stack_;
    std::string obstacle_;
    Branch* parent_ = nullptr;
    std::size_t unfinished_children_ = 0;
    const std::string* name_ = nullptr;  ///< If the branch is a whole `name: STEP`.
    std::string result_;                 ///< Of that, so far.
    bool named_ = false;
    bool tried_ = false;
    bool begins_try_ = false;
    bool given_up_ = false;  ///< It takes no further step.
    std::list<Branch>::iterator place_;
  };

  StepCursor(const ast::Step& action, const ast::Params& with, const RunRequest& request);

  [[nodiscard]] bool can_move() const { return !ready_.empty(); }
  /// Makes one move. If it reaches a step to start, returns its branch, which waits for one of the two below.
  [[nodiscard]] Branch* move();
  /// For a named step that has done its work: `text` is its result, unless a later step gives one. Returns why it
  /// cannot be, or nothing.
  [[nodiscard]] std::string offer_result(Branch& branch, const std::string& text);
  void succeeded(Branch& branch);
  void failed(Branch& branch);
  /// For a step within a `try` that has failed: the rest of that `try` is left out, and the run goes on after it.
  void give_up(Branch& branch);

  void retry();
  [[nodiscard]] const Results& results() const { return results_; }
  /// Every step has succeeded.
  [[nodiscard]] bool complete() const { return ready_.empty() && waiting_.empty() && failed_.empty(); }

 private:
  /// The parent waits for it, and gives it its params.
  Branch& add_branch(const ast::Step& step, Branch* parent);
  /// Opens the branch's step if it holds others; false if it is one to start.
  bool enter(Branch& branch);
  void unwind(Branch* branch);

  const ast::Params& with_;
  const RunRequest& request_;
  Results results_;
  std::list<Branch> ready_;
  std::list<Branch> waiting_;  ///< For a step, or for their children.
  std::list<Branch> failed_;
};

}  // namespace sched::runtime
