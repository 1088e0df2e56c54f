// The schedules, or the actions, of a plan: each distinct text once, however many jobs repeat it.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <utility>

#include "sched/text/names.hpp"
#include "texts.hpp"

namespace sched::plan {

/// A part's value must follow from its text and context alone, and never from the rest of a job.
template <class Value>
class SharedParts {
 public:
  struct Part {
    Span place;                   ///< Where it was first seen.
    std::uint32_t context = 0;    ///< The zone of a schedule, the scope of an action.
    std::uint32_t first_job = 0;  ///< The job that said it there.
    std::shared_ptr<const Value> value;
  };

  explicit SharedParts(Texts& texts) : texts_{texts}, positions_{0, ByText{this}, ByText{this}} {}
  SharedParts(const SharedParts&) = delete;
  SharedParts& operator=(const SharedParts&) = delete;
  ~SharedParts() = default;

  /// The position of the part with that text and context, and whether it is new.
  std::pair<std::uint32_t, bool> add(Part part) {
    parts_.push_back(std::move(part));
    const auto [known, fresh] = positions_.insert(size() - 1);
    if (!fresh) parts_.pop_back();
    return {*known, fresh};
  }

  [[nodiscard]] Part& operator[](std::size_t position) { return parts_[position]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(parts_.size()); }

  /// Reports faults whose spans are places in the part's first text as those of the job that has it at `begin`.
  void report(std::size_t position, const Diagnostics& faults, std::uint32_t begin) const {
    for (Diagnostic fault : faults) {
      const std::uint32_t shift = holds(position, fault) ? begin - parts_[position].place.begin : 0;
      fault.span = {fault.span.begin + shift, fault.span.end + shift};
      texts_.report(std::move(fault));
    }
  }

  /// Keeps a part's faults for `repeat_faults`. Those that lie elsewhere, in a set or a function, are reported now.
  void keep_faults(std::size_t position, Diagnostics faults) {
    for (Diagnostic& fault : faults) {
      if (holds(position, fault)) {
        faults_[position].push_back(std::move(fault));
      } else {
        texts_.report(std::move(fault));
      }
    }
  }

  void repeat_faults(std::size_t position, std::uint32_t begin) const {
    if (const auto found = faults_.find(position); found != faults_.end()) report(position, found->second, begin);
  }

 private:
  /// Hashes and compares positions by the text and context of their parts.
  struct ByText {
    const SharedParts* all;
    [[nodiscard]] std::pair<std::uint32_t, std::string_view> key(std::uint32_t position) const {
      const Part& part = all->parts_[position];
      return {part.context, all->texts_.words(part.place)};
    }
    std::size_t operator()(std::uint32_t position) const {
      const auto [context, words] = key(position);
      return stable_hash(words, context);
    }
    bool operator()(std::uint32_t a, std::uint32_t b) const { return key(a) == key(b); }
  };

  [[nodiscard]] bool holds(std::size_t position, const Diagnostic& fault) const {
    const Span place = parts_[position].place;
    return fault.span.begin >= place.begin && fault.span.begin < place.end;
  }

  Texts& texts_;
  std::deque<Part> parts_;
  boost::unordered_flat_set<std::uint32_t, ByText, ByText> positions_;
  std::map<std::size_t, Diagnostics> faults_;
};

}  // namespace sched::plan
