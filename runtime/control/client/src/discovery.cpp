// The registry holds ID.sock and ID.live for each running scheduler, and a HASH.ran for each identity that has run.
#include "sched/control/discovery.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <ranges>
#include <system_error>

#include "sched/os/account.hpp"
#include "sched/os/private_folder.hpp"
#include "sched/os/url.hpp"
#include "sched/text/names.hpp"

namespace sched::control {
namespace {

using Path = std::filesystem::path;

Path registry_folder() { return state_folder() / "schedulers"; }

bool is_file_state(const std::string& state) { return state != memory_state && !is_url(state); }

Path socket_beside(const Path& state) {
  return state.parent_path() / fmt::format(".sched-{:016x}.sock", stable_hash(state.filename().string()));
}

/// Machines may share a home, and to one of them the live socket of another looks stale.
std::string machine_prefix() { return fmt::format("{:08x}-", stable_hash(host_name()) >> 32U); }

std::string unique_name() { return fmt::format("{}{}-{:08x}", machine_prefix(), getpid(), std::random_device{}()); }

void remove_file(const Path& path) noexcept { unlink(path.c_str()); }

void write_note(const Path& path, const Identity& identity) {
  write_private_file(path, identity.json().number("pid", getpid()).line());
}

std::optional<Sighting> read_note(const Path& path) {
  std::ifstream file{path};
  std::string text;
  std::getline(file, text);
  const auto json = JsonValue::parse(text);
  auto identity = json ? Identity::from(*json) : std::nullopt;
  if (!identity) return std::nullopt;
  return Sighting{.identity = *std::move(identity), .pid = (*json)["pid"].number};
}

/// Newest first.
std::vector<Path> notes(std::string_view extension) try {
  std::vector<std::pair<std::filesystem::file_time_type, Path>> dated;
  for (const auto& entry : std::filesystem::directory_iterator{registry_folder()}) {
    std::error_code gone;
    if (entry.path().extension() == extension) dated.emplace_back(entry.last_write_time(gone), entry.path());
  }
  std::ranges::sort(dated, std::greater{});
  const auto paths = std::views::values(dated);
  return {paths.begin(), paths.end()};
} catch (const std::runtime_error&) {
  return {};  // With no registry, no scheduler has been announced in it.
}

/// The socket of a `.live` note. If that is dead, nothing, and both files are removed.
std::optional<Path> live_socket(const Path& note) {
  Path socket = Path{note}.replace_extension(".sock");
  if (connect_to(socket)) return socket;
  if (note.filename().string().starts_with(machine_prefix())) {
    remove_file(note);
    remove_file(socket);
  }
  return std::nullopt;
}

bool state_exists(const std::string& state) {
  return is_url(state) || (state != memory_state && access(state.c_str(), F_OK) == 0);
}

}  // namespace

std::vector<Sighting> discover(const std::vector<std::string>& plans, const std::optional<std::string>& state) {
  Identity wanted = Identity::of(plans, state.value_or(""));
  const auto matches = [&](const std::optional<Sighting>& seen) {
    const auto runs = [&](const std::string& plan) {
      const std::vector<std::string>& own = seen->identity.plans;
      return std::ranges::binary_search(own, plan) ||
             (std::ranges::binary_search(own, Path{plan}.parent_path().string()) && plan.ends_with(".sched"));
    };
    return seen && std::ranges::all_of(wanted.plans, runs) && (!state || seen->identity.state == wanted.state);
  };

  std::vector<Sighting> running;
  for (const Path& note : notes(".live")) {
    auto seen = read_note(note);
    auto socket = matches(seen) ? live_socket(note) : std::nullopt;
    if (!socket) continue;
    const auto same_cluster = [&seen](const Sighting& other) {
      return is_url(other.identity.state) && other.identity.state == seen->identity.state;
    };
    seen->socket = *std::move(socket);
    if (std::ranges::none_of(running, same_cluster)) running.push_back(*std::move(seen));
  }
  if (!running.empty()) return running;

  const bool named = state || !plans.empty();
  bool known = false;
  for (const Path& note : notes(".ran")) {
    const auto seen = read_note(note);
    known = matches(seen) && (!named || state_exists(seen->identity.state));
    if (!known) continue;
    wanted = seen->identity;
    break;
  }
  if (!known && !named) return {};
  if (!known && !state) wanted = Identity::of(plans, default_state(plans).string());
  Sighting last{.identity = std::move(wanted)};
  if (is_file_state(last.identity.state) && connect_to(socket_beside(last.identity.state))) {
    last.socket = socket_beside(last.identity.state);
  }
  return {last};
}

std::vector<Sighting> default_state_users() {
  std::vector<Sighting> found;
  for (const std::string_view extension : {".live", ".ran"}) {
    for (const Path& note : notes(extension)) {
      auto seen = read_note(note);
      if (!seen || seen->identity.state != canonical_path(default_state(seen->identity.plans).string())) continue;
      if (extension == ".ran" || !live_socket(note)) seen->pid = 0;
      found.push_back(*std::move(seen));
    }
  }
  return found;
}

bool is_announced(const Identity& identity) {
  const bool beside = Path{identity.state}.parent_path() != canonical_path(state_folder().string());
  if (beside && !connect_to(socket_beside(identity.state))) return false;
  return !discover({}, identity.state).front().socket.empty();
}

Announcement::Announcement(Identity identity) : identity_{std::move(identity)} {
  std::exception_ptr failure;
  for (const auto listen : {&Announcement::listen_in_registry, &Announcement::listen_beside_state}) {
    try {
      (this->*listen)();
    } catch (const std::runtime_error&) {
      if (!failure) failure = std::current_exception();
    }
  }
  if (sockets_.empty()) {
    std::ranges::for_each(files_, remove_file);
    std::rethrow_exception(failure);
  }
}

Announcement::~Announcement() {
  note_run();
  std::ranges::for_each(files_, remove_file);
}

void Announcement::listen_in_registry() {
  const Path folder = registry_folder();
  make_private_folder(folder);
  struct stat facts{};
  if (stat(folder.c_str(), &facts) != 0 || facts.st_uid != geteuid()) {
    throw std::runtime_error{fmt::format("the folder {} belongs to another user", folder.string())};
  }
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
  for (const Path& note : notes(".live")) {
    try {
      static_cast<void>(live_socket(note));
    } catch (const std::system_error&) {
      continue;  // Not known to be stale, so it stays.
    }
  }

  const std::string name = unique_name();
  files_ = {folder / (name + ".live"), folder / (name + ".sock")};
  Descriptor socket = listen_at(files_.back());
  write_note(files_.front(), identity_);
  sockets_.push_back(std::move(socket));
  registry_ = folder;
  note_run();
}

void Announcement::listen_beside_state() {
  if (!is_file_state(identity_.state)) return;
  const Path path = socket_beside(identity_.state);
  if (!registry_.empty() && std::filesystem::equivalent(path.parent_path(), registry_.parent_path())) return;
  if (connect_to(path)) throw std::runtime_error{fmt::format("another scheduler listens at {}", path.string())};
  remove_file(path);
  sockets_.push_back(listen_at(path));
  files_.push_back(path);
}

void Announcement::note_run() const noexcept {
  if (registry_.empty()) return;
  try {
    write_note(registry_ / fmt::format("{:016x}.ran", stable_hash(identity_.json().object())), identity_);
  } catch (const std::exception&) {
    return;  // On a full disk, commands need --plan or --state to find this scheduler once it has ended.
  }
}

}  // namespace sched::control
