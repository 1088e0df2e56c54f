#include "common/preview.hpp"

namespace sched::cli {

std::vector<Standing> standings(const Subject& subject, const Arguments& arguments, const plan::Settings& settings) {
  std::vector<Standing> all(subject.jobs.size(), Standing{.start = settings.now});
  if (subject.paths.empty() || arguments.has(now_option)) return all;
  // TODO(control): lay the state of `subject.paths` over `all`.
  return all;
}

}  // namespace sched::cli
