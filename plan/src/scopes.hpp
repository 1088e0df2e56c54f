// The lines that hold for the jobs below them: `user`, `folder`, `env` and `defaults`.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "scope_checker.hpp"

namespace sched::plan {

class ScopeCollector {
 public:
  ScopeCollector(ScopeChecker& checker, const Definitions& outer) : checker_{checker}, outer_{outer} {}

  /// `user` is that of the jobs with no `user` line above them.
  void begin_text(const Text& text, const std::string& user);
  void add(ast::EnvStatement line);
  void add(const ast::EnvFileStatement& line);
  void add(ast::NoEnvStatement line);
  void add(const ast::UserStatement& line);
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
  void find_folder();

  ScopeChecker& checker_;
  const Definitions& outer_;
  const Text* text_ = nullptr;
  Scope current_;
  bool changed_ = true;
  std::vector<std::shared_ptr<Scope>> all_;
  std::vector<std::shared_ptr<const ast::Options>> defaults_;
  std::map<std::string, std::shared_ptr<const Scope>> by_user_ = outer_.scopes;
  std::vector<std::string> homeless_;  ///< The functions of this text that are under no `user`.
  NameMap<Definitions::Home> homes_;
};

}  // namespace sched::plan
