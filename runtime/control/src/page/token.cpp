#include "token.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "sched/control/page.hpp"

namespace sched::control::page {

std::string random_token() {
  std::array<unsigned char, 24> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot make a token for the page"};
  }
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string lasting_token(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  const auto plain = [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-' || c == '_';
  };
  if (text.size() < 32 || text.size() > 256 || !std::ranges::all_of(text, plain)) {
    throw std::runtime_error{fmt::format(
        "{} must be 32 to 256 letters, digits, - and _; 'openssl rand -hex 24' makes such a token", token_variable)};
  }
  return std::string{text};
}

bool same_secret(std::string_view offered, std::string_view secret) {
  if (offered.size() != secret.size()) return false;
  volatile unsigned difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i)
    difference = difference | static_cast<unsigned>(offered[i] ^ secret[i]);
  return difference == 0;
}

}  // namespace sched::control::page
