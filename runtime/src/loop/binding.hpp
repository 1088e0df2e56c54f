// A job's definition tied to its start. Jobs that agree on both share one.
#pragma once

#include <atomic>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <string_view>
#include <tuple>

#include "sched/runtime/store.hpp"

namespace sched::runtime {

inline constexpr Instant never = Instant::max();
/// The next due time of a job that is not finished, but has none yet: it is `manual`, or counts from a run that is
/// going.
inline constexpr Instant undecided = never - Duration{1};

/// The first occurrence later than `after`, or `never`.
[[nodiscard]] inline Instant due_after(const Timeline& timeline, Instant after, const Usage& used) {
  return timeline.next_after(after, used).value_or(Occurrence{never}).at;
}

/// The same, but `undecided` if runs may come that the timeline cannot show.
[[nodiscard]] Instant next_due_of(const Timeline& timeline, const Anchors& anchors, Instant after, const Usage& used);

/// A Binding, or the smaller form in which a HeldBinding keeps one. It has no virtual member, which would make each
/// a quarter larger.
class AnyBinding {
 public:
  [[nodiscard]] std::uint32_t use_count() const { return uses_; }
  [[nodiscard]] bool folded() const { return folded_; }

 protected:
  explicit AnyBinding(bool folded) : folded_(folded) {}

 private:
  friend void intrusive_ptr_add_ref(const AnyBinding* binding) { ++binding->uses_; }
  friend void intrusive_ptr_release(const AnyBinding* binding);

  mutable std::atomic<std::uint32_t> uses_ = 0;
  bool folded_;
};

class Binding : public AnyBinding {
 public:
  Binding(JobSpec its_spec, Instant its_start) : AnyBinding(false), spec(std::move(its_spec)), start(its_start) {}

  [[nodiscard]] Timeline timeline(std::string_view job, const Anchors& anchors = {}) const {
    return spec.recurrence().timeline(job, start, &anchors);
  }

  // These keep the hash. Call them under the loop's lock.
  /// That of `timing`. State in memory seldom needs it.
  [[nodiscard]] std::uint64_t hash() const { return hash_ != 0 ? hash_ : timing()->hash; }
  /// Written out anew at each call, since it is several times the size of all the rest.
  [[nodiscard]] std::shared_ptr<const Timing> timing() const;

  const JobSpec spec;
  const Instant start;

 private:
  friend class Binder;
  mutable std::uint64_t hash_ = 0;
};
using BindingPtr = boost::intrusive_ptr<const Binding>;

/// An entry's binding. A compiled schedule is twice the size of all else that an idle job in parts has, so such a job's
/// binding can be folded. It is then made again from the job's text when it is next used.
class HeldBinding {
 public:
  HeldBinding() = default;
  explicit HeldBinding(BindingPtr binding) : held_(std::move(binding)) {}

  explicit operator bool() const { return held_ != nullptr; }
  const Binding& operator*() const {
    if (held_->folded()) unfold();
    return static_cast<const Binding&>(*held_);
  }
  const Binding* operator->() const { return &**this; }
  // NOLINTNEXTLINE(google-explicit-constructor): stands wherever the pointer does.
  operator BindingPtr() const { return held_ ? &**this : nullptr; }

  // These leave it folded.
  [[nodiscard]] bool folded() const { return held_->folded(); }
  [[nodiscard]] const std::shared_ptr<const Task>& task() const;
  [[nodiscard]] Instant start() const;

  /// Does nothing unless `text` is of a job in parts whose schedule is quick to compile and search.
  void fold(const PackedJob& text);

 private:
  void unfold() const;

  mutable boost::intrusive_ptr<const AnyBinding> held_;
};

/// Makes the bindings of one load, and works out once what jobs that share one have in common.
class Binder {
 public:
  [[nodiscard]] BindingPtr bind(const Job& job, Instant start);
  /// `has_twins` says that other jobs may ask for the same.
  [[nodiscard]] BindingPtr bind(const JobSpec& spec, Instant start, bool has_twins);
  /// The same definition with another start.
  [[nodiscard]] BindingPtr move(const BindingPtr& binding, Instant start);
  [[nodiscard]] Instant first_due(const BindingPtr& binding, std::string_view job);
  [[nodiscard]] std::shared_ptr<const Timing> timing(const BindingPtr& binding);

 private:
  struct Common {
    BindingPtr binding;
    std::optional<Instant> first_due;
    std::shared_ptr<const Timing> timing;
  };

  [[nodiscard]] Common* find(const JobSpec& spec, Instant start);

  boost::unordered_flat_map<std::tuple<const Schedule*, const Task*, Duration::rep>, Common> shared_;
};

}  // namespace sched::runtime
