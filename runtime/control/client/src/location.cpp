#include "sched/control/location.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include "sched/os/account.hpp"
#include "sched/os/url.hpp"
#include "sched/text/names.hpp"

namespace sched::control {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> absolute_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value == '/' ? std::optional<fs::path>{value} : std::nullopt;
}

std::vector<std::string> sorted_paths(std::span<const std::string> plans, std::string (*spell)(std::string_view)) {
  std::vector<std::string> paths(plans.size());
  std::ranges::transform(plans, paths.begin(), spell);
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  return paths;
}

fs::path state_name(const std::vector<std::string>& paths) {
  std::string key;
  for (const std::string& plan : paths) key.append(plan).append(1, '\0');
  // The first plan's name helps whoever looks in the folder; the hash tells plans apart.
  std::string label = paths.empty() ? "" : fs::path{paths.front()}.stem().string().substr(0, 40);
  std::ranges::replace_if(label, std::not_fn(is_ascii_alnum), '_');
  return state_folder() / fmt::format("{}-{:016x}.db", label.empty() ? "plan" : label, stable_hash(key));
}

/// By the paths as they were typed, and by where they lead now. The first that exists holds the state or links to it.
std::array<fs::path, 2> state_names(std::span<const std::string> plans) {
  return {state_name(sorted_paths(plans, typed_path)), state_name(sorted_paths(plans, canonical_path))};
}

}  // namespace

std::string canonical_path(std::string_view typed) {
  std::error_code ignored;
  const fs::path absolute = fs::absolute(typed, ignored);
  fs::path path = fs::weakly_canonical(absolute, ignored);
  if (path.empty()) path = absolute.lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::string typed_path(std::string_view typed) {
  std::error_code ignored;
  const auto shell_folder = absolute_variable("PWD");
  const bool current = shell_folder && fs::equivalent(*shell_folder, ".", ignored);
  const fs::path path = (current ? *shell_folder / typed : fs::absolute(typed, ignored)).lexically_normal();
  // `..` after a link does not undo it.
  if (!fs::equivalent(path, typed, ignored)) return canonical_path(typed);
  return path.has_filename() ? path : path.parent_path();
}

Identity Identity::of(std::span<const std::string> plans, std::string_view state) {
  Identity identity{.plans = sorted_paths(plans, canonical_path)};
  if (!state.empty() && state != memory_state) {
    identity.state = is_url(state) ? without_password(state) : canonical_path(state);
  }
  return identity;
}

JsonLine Identity::json() const {
  const auto path_json = [](const std::string& path) { return JsonLine{}.bytes("path", path); };
  return JsonLine{}.objects("plans", plans, path_json).bytes("state", state);
}

std::optional<Identity> Identity::from(const JsonValue& json) {
  auto state = json["state"].bytes();
  if (!state) return std::nullopt;
  Identity identity{.state = *std::move(state)};
  for (const JsonValue& plan : json["plans"].items) identity.plans.push_back(plan["path"].bytes().value_or(""));
  return identity;
}

fs::path state_folder() {
  if (const auto chosen = absolute_variable("XDG_STATE_HOME")) return *chosen / "sched";
  if (const auto home = home_folder()) return *home / ".local/state/sched";
  throw std::runtime_error{"there is no folder for state: set XDG_STATE_HOME or HOME"};
}

fs::path default_state(std::span<const std::string> plans) {
  const auto names = state_names(plans);
  for (const fs::path& name : names) {
    std::error_code no_link;
    if (const fs::path target = fs::read_symlink(name, no_link); !no_link) return name.parent_path() / target;
    if (fs::exists(name, no_link)) return name;
  }
  return names.back();
}

void remember_default_state(std::span<const std::string> plans) {
  const fs::path state = default_state(plans);
  for (const fs::path& name : state_names(plans)) {
    std::error_code taken;
    if (name != state) fs::create_symlink(state.filename(), name, taken);
  }
}

}  // namespace sched::control
