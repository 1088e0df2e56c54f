// The page, which only one of the two builds of `sched-run` holds: page/present.cpp, and not page/absent.cpp.
#pragma once

#include <memory>

#include "sched/control/page.hpp"

namespace sched::cli {

/// As the constructor of control::Page. A shared pointer, since that is destroyed with no reference to the page's code.
[[nodiscard]] std::shared_ptr<control::Page> open_page(control::Service& service, std::string_view endpoint,
                                                       const control::PageTokens& tokens);

}  // namespace sched::cli
