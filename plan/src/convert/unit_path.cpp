#include "convert/unit_path.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

#include "files.hpp"
#include "sched/ast/limits.hpp"
#include "sched/os/read_file.hpp"

namespace sched::plan {
namespace {

/// The longer of two that end alike comes first.
constexpr auto system_unit_folders =
    std::to_array<std::string_view>({"/etc/systemd/system", "/run/systemd/system", "/usr/local/lib/systemd/system",
                                     "/usr/lib/systemd/system", "/lib/systemd/system"});

bool is_unit_subfolder(const std::filesystem::path& folder) {
  const std::string name = folder.filename();
  return std::ranges::any_of(std::array{".wants", ".requires", "service.d", "timer.d"},
                             [&name](std::string_view end) { return name.ends_with(end); });
}

}  // namespace

std::filesystem::path unit_folder(const std::filesystem::path& path) {
  const std::filesystem::path folder = path.parent_path();
  return is_unit_subfolder(folder) ? folder.parent_path() : folder;
}

bool is_drop_in(const std::filesystem::path& path) {
  return path.extension() == ".conf" && is_unit_subfolder(path.parent_path());
}

UnitPath::UnitPath(const std::filesystem::path& timer, const std::set<std::filesystem::path>& others) {
  const auto add = [this](const std::filesystem::path& folder) {
    if (std::ranges::count(folders_, folder) == 0) folders_.push_back(folder);
  };
  const std::string own = unit_folder(timer);
  const auto* standard = std::ranges::find_if(system_unit_folders, [&own](auto end) { return own.ends_with(end); });
  if (standard != system_unit_folders.end()) {
    for (const std::string_view folder : system_unit_folders)
      add(own.substr(0, own.size() - standard->size()).append(folder));
  }
  add(own);
  std::error_code missing;
  if (is_symlink(timer, missing) && is_regular_file(timer, missing)) add(canonical(timer, missing).parent_path());
  for (const std::filesystem::path& folder : others) {
    if (!is_present(folder / timer.filename())) add(folder);
  }
}

std::filesystem::path UnitPath::file_of(const UnitName& name) const {
  for (const std::string& file : {name.whole(), name.instance ? name.of_template() : name.whole()}) {
    for (const std::filesystem::path& folder : folders_) {
      if (is_present(folder / file)) return folder / file;
    }
  }
  return {};
}

/// By their names. Of two with one name, the one that is found first counts.
std::map<std::string, std::filesystem::path> UnitPath::drop_ins(const UnitName& name) const {
  std::vector<std::string> owners{name.whole()};
  if (name.instance) owners.push_back(name.of_template());
  for (std::size_t dash = name.prefix.size(); dash-- > 1;) {
    if (name.prefix[dash] == '-') owners.push_back(name.prefix.substr(0, dash + 1) + name.type);
  }
  std::map<std::string, std::filesystem::path> by_name;
  for (const auto& group : {owners, std::vector{name.type.substr(1)}}) {
    for (const std::filesystem::path& folder : folders_) {
      for (const std::string& owner : group) {
        std::error_code none;
        for (const std::filesystem::path& file : list_folder(folder / (owner + ".d"), none)) {
          if (file.extension() == ".conf") by_name.emplace(file.filename(), file);
        }
      }
    }
  }
  return by_name;
}

std::optional<SystemdUnit> UnitPath::read(const UnitName& name, Reports& reports) const {
  std::vector<std::filesystem::path> files{file_of(name)};
  for (const auto& drop_in : drop_ins(name)) files.push_back(drop_in.second);
  std::error_code missing;
  const std::filesystem::path here = std::filesystem::current_path(missing);
  std::vector<Text> texts;
  std::size_t bytes = 0;
  for (const std::filesystem::path& file : files) {
    // A link to /dev/null masks a unit or a drop-in, and so does an empty file.
    auto text = is_regular_file(file, missing) ? read_top(file, limits::unit_bytes + 1) : std::string{};
    if (!text) reports.push_back(unreadable(file));
    if (texts.empty() && (!text || text->empty())) return std::nullopt;
    const std::filesystem::path relative = file.lexically_proximate(here);
    const bool is_below = !relative.native().starts_with("..") && here != "/";
    bytes += texts.emplace_back(Text{{is_below ? relative : file, std::move(text).value_or("")}}).source.text.size();
    if (bytes > limits::unit_bytes) break;
  }
  return SystemdUnit{name, std::move(texts)};
}

std::set<std::string> UnitPath::instances(const UnitName& name) const {
  std::set<std::string> found;
  const auto look_at = [&](const std::filesystem::path& entry) {
    if (const UnitName other{entry.filename().native()}; other.is_instance_of(name)) found.insert(*other.instance);
  };
  std::error_code none;
  for (const std::filesystem::path& folder : folders_) {
    for (const std::filesystem::path& entry : list_folder(folder, none)) {
      look_at(entry);
      if (is_unit_subfolder(entry)) std::ranges::for_each(list_folder(entry, none), look_at);
    }
  }
  return found;
}

std::optional<Account> manager_of(const std::filesystem::path& timer) {
  const std::filesystem::path folder = unit_folder(timer);
  if (!folder.native().ends_with("/systemd/user")) return std::nullopt;
  struct stat status{};
  const bool in_a_home = stat(folder.c_str(), &status) == 0 && status.st_uid != 0;
  const uid_t user = in_a_home ? status.st_uid : geteuid();
  const std::string number = std::to_string(user);
  return find_account(number).value_or(Account{.name = number, .user = user, .home = folder / "../../.."});
}

}  // namespace sched::plan
