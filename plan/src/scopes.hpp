// The lines that hold for the jobs below them: `user`, `folder`, `env` and `defaults`. A line may stand above the
// `user` that it is for, so a folder or a file is checked only once a job takes it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "machine_checker.hpp"

namespace sched::plan {

class ScopeCollector {
 public:
  ScopeCollector(MachineChecker& machine, const Definitions& outer) : machine_{machine}, outer_{outer} {}

  /// `user` is that of the jobs with no `user` line above them.
  void begin_text(const Text& text, const std::string& user);
  void add(ast::EnvStatement line) { changed().env.set(std::move(line.name), std::move(line.value)); }
  void add(const ast::EnvFileStatement& line);
  void add(ast::NoEnvStatement line);
  void add(const ast::UserStatement& line) { set_user(line.name.value, place(line.name.span, text_->base)); }
  void add(const ast::FolderStatement& line);
  void add(ast::DefaultsStatement line);
  void add_function(const std::string& name);
  void end_text();

  [[nodiscard]] const std::filesystem::path& folder() const { return current_.folder; }
  /// The position, among `all`, of the scope of a job that comes next.
  [[nodiscard]] std::uint32_t for_job();
  [[nodiscard]] const std::vector<std::shared_ptr<Scope>>& all() const { return all_; }
  /// Also those that no job takes.
  [[nodiscard]] const std::vector<std::shared_ptr<const ast::Options>>& defaults() const { return defaults_; }

  /// Gives the scopes the functions of `definitions`, and these their scopes and homes.
  void finish(Definitions& definitions);

 private:
  /// `current_`, which the next job can no longer share with the last.
  Scope& changed();
  void set_user(const std::string& user, Span place);
  void find_folder();
  void check_folder();
  void check_files(std::size_t first);
  /// The files hold no longer, so those that no job took are checked.
  void end_files();

  MachineChecker& machine_;
  const Definitions& outer_;
  const Text* text_ = nullptr;
  Scope current_;
  bool changed_ = true;
  std::optional<Span> folder_place_;  ///< Of the line that may have put the folder out of reach, until it is checked.
  std::vector<std::pair<EnvFile, Span>> files_;
  std::map<std::string, std::size_t> files_checked_;  ///< How many, for each user.
  std::vector<std::shared_ptr<Scope>> all_;
  std::vector<std::shared_ptr<const ast::Options>> defaults_;
  std::map<std::string, std::shared_ptr<const Scope>> by_user_ = outer_.scopes;
  std::vector<std::string> homeless_;  ///< The functions of this text that are under no `user`.
  NameMap<Definitions::Home> homes_;
};

}  // namespace sched::plan
