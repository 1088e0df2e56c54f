// The schedules, or the actions, of a plan: each distinct text once, however many jobs repeat it.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <map>
#include <string_view>
#include <utility>

#include "sched/text/names.hpp"
#include "texts.hpp"

namespace sched::plan {

template <class Value>
class SharedParts {
  static constexpr std::uint32_t unpaired = ~std::uint32_t{0};

 public:
  struct Part {
    std::string_view text;
    std::uint32_t context = 0;  ///< The zone of a schedule, the scope of an action.
    std::uint32_t base = 0;     ///< Of the text where it was first seen, which its spans refer to.
    std::uint32_t begin = 0;    ///< Its place there.
    std::uint32_t pairing = unpaired;
    Value value;
  };

  /// The position of the part with that text and context, and whether it is new.
  std::pair<std::uint32_t, bool> add(Part part) {
    if (const auto known = positions_.find(&part); known != positions_.end()) return {known->second, false};
    const auto position = static_cast<std::uint32_t>(parts_.size());
    positions_.emplace(&parts_.emplace_back(std::move(part)), position);
    return {position, true};
  }

  [[nodiscard]] Part& operator[](std::size_t position) { return parts_[position]; }
  [[nodiscard]] std::size_t size() const { return parts_.size(); }

  /// The number that was offered for this part first.
  std::uint32_t first_pairing(std::size_t position, std::uint32_t offered) {
    std::uint32_t& pairing = parts_[position].pairing;
    if (pairing == unpaired) pairing = offered;
    return pairing;
  }

  /// Reports faults whose spans are places in the part's first text as those of the job that has it at `begin`.
  void report(std::size_t position, const Diagnostics& faults, std::uint32_t begin, Texts& texts) const {
    for (Diagnostic fault : faults) {
      const std::uint32_t shift = holds(position, fault) ? begin - parts_[position].begin : 0;
      fault.span = {fault.span.begin + shift, fault.span.end + shift};
      texts.report(std::move(fault));
    }
  }

  /// Keeps a part's faults for `repeat_faults`. Those that lie elsewhere, in a set or a function, are reported now.
  void keep_faults(std::size_t position, Diagnostics faults, Texts& texts) {
    for (Diagnostic& fault : faults) {
      if (holds(position, fault)) {
        faults_[position].push_back(std::move(fault));
      } else {
        texts.report(std::move(fault));
      }
    }
  }

  void repeat_faults(std::size_t position, std::uint32_t begin, Texts& texts) const {
    if (const auto found = faults_.find(position); found != faults_.end())
      report(position, found->second, begin, texts);
  }

 private:
  [[nodiscard]] bool holds(std::size_t position, const Diagnostic& fault) const {
    return fault.span.begin - parts_[position].begin < parts_[position].text.size();
  }

  struct ByText {
    std::size_t operator()(const Part* part) const { return stable_hash(part->text, part->context); }
    bool operator()(const Part* a, const Part* b) const { return a->context == b->context && a->text == b->text; }
  };

  std::deque<Part> parts_;
  boost::unordered_flat_map<const Part*, std::uint32_t, ByText, ByText> positions_;
  std::map<std::size_t, Diagnostics> faults_;
};

}  // namespace sched::plan
