#include <stdexcept>

#include "runner/page.hpp"

namespace sched::cli {

std::shared_ptr<control::Page> open_page(control::Service& /*service*/, std::string_view /*endpoint*/,
                                         const control::PageTokens& /*tokens*/) {
  throw std::runtime_error{"this program does not hold the page: start it as 'sched run'"};
}

}  // namespace sched::cli
