#include "sched/os/account.hpp"

#include <fmt/format.h>
#include <grp.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include "sched/os/descriptor.hpp"

namespace sched {
namespace {

// The C library's functions of these names change every thread of the process.
#ifdef SYS_setuid32
constexpr long set_groups_call = SYS_setgroups32;
constexpr long set_group_call = SYS_setgid32;
constexpr long set_user_call = SYS_setuid32;
#else
constexpr long set_groups_call = SYS_setgroups;
constexpr long set_group_call = SYS_setgid;
constexpr long set_user_call = SYS_setuid;
#endif

/// Without its groups. `look_up` is `getpwuid_r` or `getpwnam_r`. With nothing, `errno` is what it returned.
std::optional<Account> account_entry(auto look_up, auto key) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> strings{};
  errno = look_up(key, &entry, strings.data(), strings.size(), &found);
  if (found == nullptr) return std::nullopt;
  return Account{entry.pw_name, entry.pw_uid, entry.pw_gid, {}, entry.pw_dir};
}

bool set_groups(const Account& account) {
  return syscall(set_groups_call, account.groups.size(), account.groups.data()) == 0;
}

/// These calls tell of a failure only when they are asked again.
bool set_file_identity(const Account& account) {
  setfsgid(account.group);
  setfsuid(account.user);
  return static_cast<gid_t>(setfsgid(account.group)) == account.group &&
         static_cast<uid_t>(setfsuid(account.user)) == account.user;
}

}  // namespace

std::string user_name() { return account_entry(getpwuid_r, geteuid()).value_or(Account{}).name; }

std::optional<std::filesystem::path> home_folder() {
  if (const char* home = std::getenv("HOME"); home != nullptr && *home == '/') return home;
  const auto own = account_entry(getpwuid_r, geteuid());
  return own ? std::optional{own->home} : std::nullopt;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

bool is_root() { return geteuid() == 0; }

std::optional<Account> find_account(const std::string& name) {
  std::optional<Account> account = account_entry(getpwnam_r, name.c_str());
  uid_t number = 0;
  const auto [rest, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  if (!account && error == std::errc{} && *rest == '\0') account = account_entry(getpwuid_r, number);
  if (!account) return std::nullopt;
  // A list that is too short is answered with the length that it needs.
  int count = 32;
  do {
    account->groups.resize(static_cast<std::size_t>(count), account->group);
    getgrouplist(account->name.c_str(), account->group, account->groups.data(), &count);
  } while (count > std::ssize(account->groups));
  account->groups.resize(static_cast<std::size_t>(count));
  return account;
}

std::shared_ptr<const Account> account_to_switch_to(const std::string& name) {
  if (name.empty()) return nullptr;
  std::optional<Account> account = find_account(name);
  // Any other number is some system's way of saying that there is no such user.
  constexpr std::array failures{EAGAIN, EINTR, EIO, EMFILE, ENFILE, ENOMEM, ERANGE};
  if (const int cause = errno; !account && std::ranges::count(failures, cause) > 0) {
    throw_errno(fmt::format("cannot look up the user '{}'", name), cause);
  }
  if (!is_root()) {
    if (account && account->user == geteuid()) return nullptr;
    throw std::runtime_error(fmt::format("only root can run a job as the user '{}'", name));
  }
  if (!account) throw std::runtime_error(fmt::format("this machine has no user '{}'", name));
  return std::make_shared<const Account>(*std::move(account));
}

bool switch_to(const Account& account) {
  return set_groups(account) && syscall(set_group_call, account.group) == 0 &&
         syscall(set_user_call, account.user) == 0;
}

ActingAs::ActingAs(const Account* account) {
  if (account == nullptr || account->user == geteuid()) return;
  std::vector<gid_t> groups(static_cast<std::size_t>(getgroups(0, nullptr)));
  groups.resize(static_cast<std::size_t>(std::max(getgroups(static_cast<int>(groups.size()), groups.data()), 0)));
  before_ = Account{.user = geteuid(), .group = getegid(), .groups = std::move(groups)};
  if (set_groups(*account) && set_file_identity(*account)) return;
  restore();
  throw_errno(fmt::format("cannot act as the user '{}'", account->name), EPERM);
}

ActingAs::~ActingAs() {
  if (before_) restore();
}

void ActingAs::restore() const {
  const int error = errno;
  set_file_identity(*before_);
  set_groups(*before_);
  errno = error;
}

}  // namespace sched
