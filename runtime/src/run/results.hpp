// What `name: STEP` keeps.
#pragma once

#include <string>
#include <string_view>

#include "sched/runtime/params.hpp"

namespace sched::runtime {

/// The last line of some output that is not empty. Of a line over limits::result_bytes, only enough to tell that.
class LastLine {
 public:
  void take(std::string_view bytes);
  /// With no line end.
  [[nodiscard]] std::string text() const;

 private:
  std::string line_;
  bool ended_ = true;
};

/// The results of one run. They last through its attempts.
class Results {
 public:
  /// Empty if `text` can be kept under that name.
  [[nodiscard]] std::string fault(const std::string& name, std::string_view text) const;
  void set(const std::string& name, std::string text);

  /// Grows with each `set`.
  [[nodiscard]] std::size_t revision() const { return revision_; }
  [[nodiscard]] Params laid_over(Params params) const;
  [[nodiscard]] ast::Params all() const;

 private:
  NameMap<std::string> texts_;
  std::size_t bytes_ = 0;
  std::size_t revision_ = 0;
};

}  // namespace sched::runtime
