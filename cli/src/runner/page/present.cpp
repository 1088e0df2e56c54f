#include "runner/page.hpp"

namespace sched::cli {

std::shared_ptr<control::Page> open_page(control::Service& service, std::string_view endpoint,
                                         const control::PageTokens& tokens) {
  return std::make_shared<control::Page>(service, endpoint, tokens);
}

}  // namespace sched::cli
