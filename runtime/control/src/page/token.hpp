// The secret that every request to the page must show. It goes into URLs and HTML as it is.
#pragma once

#include <string>
#include <string_view>

namespace sched::control::page {

[[nodiscard]] std::string random_token();
/// An operator's own, less the blanks and line ends around it. Throws std::runtime_error if it is not fit to be one.
[[nodiscard]] std::string lasting_token(std::string_view text);
/// Takes as long wherever the first difference is.
[[nodiscard]] bool same_secret(std::string_view offered, std::string_view secret);

}  // namespace sched::control::page
