#include "token.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <system_error>

#include "sched/os/descriptor.hpp"
#include "sched/os/private_folder.hpp"
#include "sched/text/lines.hpp"
#include "sched/text/names.hpp"

namespace sched::control::page {
namespace {

std::string random_token() {
  std::array<unsigned char, 24> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw_errno("cannot make a token for the page");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

bool is_token(std::string_view text) {
  const auto plain = [](char c) { return is_ascii_alnum(c) || c == '-' || c == '_'; };
  return text.size() >= 32 && text.size() <= 256 && std::ranges::all_of(text, plain);
}

/// An operator's own, less the blanks and line ends around it.
std::string lasting_token(std::string_view text, std::string_view variable) {
  if (is_token(trimmed(text))) return std::string{trimmed(text)};
  throw std::runtime_error{fmt::format(
      "{} must be 32 to 256 letters, digits, - and _; 'openssl rand -hex 24' makes such a token", variable)};
}

bool same_secret(std::string_view offered, std::string_view secret) {
  if (offered.size() != secret.size() || secret.empty()) return false;
  volatile unsigned difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i)
    difference = difference | static_cast<unsigned>(offered[i] ^ secret[i]);
  return difference == 0;
}

}  // namespace

Tokens::Tokens(const PageTokens& given, std::filesystem::path key_file) : key_file_{std::move(key_file)} {
  // In a folder that others can write to, a file that they made holds keys that they know.
  std::ifstream saved;
  if (is_private_file(key_file_)) saved.open(key_file_);
  const auto make = [&](const std::optional<std::string>& lasting, std::string_view variable) -> Secrets {
    std::string key;
    if (!std::getline(saved, key) || !is_token(key)) key = random_token();
    key_lines_ += key + '\n';
    const std::string token = lasting ? lasting_token(*lasting, variable) : random_token();
    return lasting ? Secrets{token, token, fmt::format("${}", variable)} : Secrets{token, key, token};
  };
  steer_ = make(given.steer, token_variable);
  if (given.read || !given.steer) read_ = make(given.read, read_token_variable);
  if (read_.token == steer_.token)
    throw std::runtime_error{fmt::format("{} must differ from {}", read_token_variable, token_variable)};
  if (given.steer) key_file_.clear();
}

std::optional<Access> Tokens::access_of(std::string_view offered) const {
  for (const Access access : {Access::steer, Access::read}) {
    if (same_secret(offered, secrets(access).token) || same_secret(offered, secrets(access).key)) return access;
  }
  return std::nullopt;
}

const std::string& Tokens::lend_key(Access access) const {
  const std::scoped_lock lock{saving_};
  try {
    if (!key_file_.empty()) {
      make_private_folder(key_file_.parent_path());
      write_private_file(key_file_, key_lines_);
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): on a full disk, the key serves until a restart.
  }
  return secrets(access).key;
}

std::filesystem::path key_file(const Identity& identity, std::string_view authority) try {
  const std::string name = fmt::format(
      "page-{:016x}.keys", stable_hash(identity.json().text("port", authority.substr(authority.rfind(':'))).object()));
  const std::filesystem::path state{identity.state};
  return (state.is_absolute() ? state.parent_path() : state_folder()) / name;
} catch (const std::runtime_error&) {
  return {};
}

}  // namespace sched::control::page
