#include "convert/finder.hpp"

#include <system_error>
#include <utility>

#include "convert/unit_path.hpp"
#include "files.hpp"

namespace sched::plan {
namespace {

FoundInput::Kind kind_by_place(const std::filesystem::path& path) {
  using Kind = FoundInput::Kind;
  const std::filesystem::path name = path.filename();
  const std::filesystem::path folder = path.parent_path().filename();
  if (name.extension() == ".timer") return Kind::timer;
  if (name.extension() == ".service") return Kind::service;
  if (folder == "cron.d" || (folder == "etc" && name == "crontab")) return Kind::system_crontab;
  if (name == "anacrontab" || name.extension() == ".anacrontab") return Kind::anacrontab;
  const std::string above = path.parent_path();
  const bool in_spool = above.ends_with("/spool/cron") || above.ends_with("/cron/tabs") ||
                        above.ends_with("/cron/crontabs") || (folder == "crontabs" && find_account(name));
  return in_spool ? Kind::spooled_crontab : Kind::table;
}

class InputFinder {
 public:
  explicit InputFinder(Reports& reports) : reports_{reports} {}

  void add(Input input) {
    if (input.kind == Input::Kind::text) return found_.inputs.push_back({.input = std::move(input)});
    const std::filesystem::path path = whole_path(input.name);
    std::error_code missing;
    if (is_directory(path, missing)) {
      add_folder(input.name, true);
    } else if (is_drop_in(path) && is_present(path)) {
      found_.unit_folders.insert(unit_folder(path));
    } else {
      keep(kind_by_place(path), input.name, false);
    }
  }

  FoundInputs take() { return std::move(found_); }

 private:
  static std::filesystem::path whole_path(const std::filesystem::path& path) {
    std::error_code no_working_folder;
    return absolute(path, no_working_folder).lexically_normal();
  }

  void keep(FoundInput::Kind kind, const std::filesystem::path& name, bool in_folder) {
    const std::filesystem::path path = whole_path(name);
    if (kind == FoundInput::Kind::timer || kind == FoundInput::Kind::service)
      found_.unit_folders.insert(unit_folder(path));
    if (kind == FoundInput::Kind::service && in_folder) return;
    if (seen_.insert(path).second) found_.inputs.push_back({kind, {.name = name}, path, in_folder});
  }

  /// Below the top, a file that is in no place of cron's is a crontab only if its name says so.
  void add_folder(const std::filesystem::path& folder, bool top) {
    using Kind = FoundInput::Kind;
    std::error_code error;
    const std::vector<std::filesystem::path> names = list_folder(folder, error);
    if (error) return reports_.push_back(unreadable(folder, error.value()));
    for (const std::filesystem::path& name : names) {
      const std::filesystem::path path = whole_path(name);
      const Kind kind = kind_by_place(path);
      const bool says_crontab =
          name.filename() == "crontab" || name.extension() == ".crontab" || name.extension() == ".cron";
      if (is_directory(path, error)) {
        if (!is_symlink(path, error)) add_folder(name, false);
      } else if (is_drop_in(path)) {
        found_.unit_folders.insert(unit_folder(path));
      } else if (kind != Kind::timer && kind != Kind::service && !is_regular_file(path, error)) {
        continue;
      } else if (kind == Kind::system_crontab && name.has_extension() && name.extension() != ".crontab") {
        keep(Kind::ignored, name, true);
      } else if (kind != Kind::table || says_crontab || (top && !name.has_extension())) {
        keep(kind, name, true);
      }
    }
  }

  Reports& reports_;
  FoundInputs found_;
  std::set<std::filesystem::path> seen_;
};

}  // namespace

FoundInputs find_inputs(std::vector<Input> inputs, Reports& reports) {
  InputFinder finder{reports};
  for (Input& input : inputs) finder.add(std::move(input));
  return finder.take();
}

}  // namespace sched::plan
