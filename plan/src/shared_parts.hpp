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

  explicit SharedParts(Texts& texts) : texts_{texts}, keys_{0, ByText{this}, ByText{this}} {}
  SharedParts(const SharedParts&) = delete;
  SharedParts& operator=(const SharedParts&) = delete;

  /// The position of the part with that text and context, and whether it is new.
  std::pair<std::uint32_t, bool> add(Part part) {
    const Key key{size(), static_cast<std::uint32_t>(stable_hash(texts_.words(part.place), part.context))};
    parts_.push_back(std::move(part));
    const auto [known, fresh] = keys_.insert(key);
    if (!fresh) parts_.pop_back();
    return {fresh ? key.position : known->position, fresh};
  }

  /// Frees the last part if that job was the first to say it. Nothing can be added after this.
  void drop_for(std::uint32_t job) {
    if (!parts_.empty() && parts_.back().first_job == job) parts_.pop_back();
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
  /// It has the hash, so that the table grows without reading every text again.
  struct Key {
    std::uint32_t position;
    std::uint32_t hash;
  };
  struct ByText {
    const SharedParts* all;
    std::size_t operator()(Key key) const { return key.hash; }
    bool operator()(Key a, Key b) const {
      return a.hash == b.hash && all->are_alike(all->parts_[a.position], all->parts_[b.position]);
    }
  };

  [[nodiscard]] bool are_alike(const Part& a, const Part& b) const {
    return a.context == b.context && texts_.words(a.place) == texts_.words(b.place);
  }

  [[nodiscard]] bool holds(std::size_t position, const Diagnostic& fault) const {
    const Span place = parts_[position].place;
    return fault.span.begin >= place.begin && fault.span.begin < place.end;
  }

  Texts& texts_;
  std::deque<Part> parts_;
  boost::unordered_flat_set<Key, ByText, ByText> keys_;
  std::map<std::size_t, Diagnostics> faults_;
};

}  // namespace sched::plan
