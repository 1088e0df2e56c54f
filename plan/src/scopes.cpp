#include "scopes.hpp"

#include <algorithm>
#include <span>

#include "sched/ast/walk.hpp"

namespace sched::plan {
namespace {

/// Options that can join the tree of any job: each span is made portable, at the place that `site` gives it.
std::shared_ptr<ast::Options> placed(ast::Options options, const Site& site) {
  const auto move = [&](auto& part) { part.span = portable(site(part.span)); };
  for (ast::Param& param : options.params) move(param.value);
  for (ast::Clause<std::string> pool : std::exchange(options.pools, {})) {
    move(pool);
    options.pools.push_back(std::move(pool));
  }
  for (ast::Box<ast::Step>* hook : {&options.on_failure, &options.on_success}) {
    if (!*hook) continue;
    ast::for_each_step(**hook, [&](ast::Step& step) {
      move(step);
      ast::for_each_value(step, move);
    });
  }
  return std::make_shared<ast::Options>(std::move(options));
}

}  // namespace

Scope& ScopeCollector::changed() {
  changed_ = true;
  return current_;
}

void ScopeCollector::begin_text(const Text& text, const std::string& user) {
  const Span beginning{text.base, text.base};
  text_ = &text;
  changed() = {.folder = text.folder};
  if (!user.empty()) set_user(user, beginning);
  const auto earlier = outer_.scopes.find(user);
  if (earlier == outer_.scopes.end()) return;
  const Scope& outer = *earlier->second;
  current_.env = Variables{outer.env.entries(), outer.env.files()};  // Other threads may be reading its history.
  if (outer.defaults) current_.defaults = placed(*outer.defaults, {.stand_in = beginning});
}

void ScopeCollector::add(const ast::EnvFileStatement& line) {
  EnvFile file{line.name, line.path.value, folder() / line.path.value, {}, line.optional};
  files_.emplace_back(file, place(line.path.span, text_->base));
  changed().env.add(std::move(file));
}

void ScopeCollector::add(ast::NoEnvStatement /*line*/) {
  end_files();
  changed().env = {};
}

void ScopeCollector::set_user(const std::string& user, Span place) {
  changed().user = user;
  machine_.check_user(user, place);
  if (!folder_place_) folder_place_ = place;
  if (!current_.named_folder.empty()) find_folder();
}

void ScopeCollector::add(const ast::FolderStatement& line) {
  changed().named_folder = line.path.value;
  folder_place_ = place(line.path.span, text_->base);
  find_folder();
}

void ScopeCollector::find_folder() {
  const std::string& path = current_.named_folder;
  if (path != "~" && !path.starts_with("~/")) {
    current_.folder = text_->folder / path;
    return;
  }
  const Account* other = machine_.account(current_.user);
  current_.folder = other != nullptr ? other->home : home_folder().value_or("/");
  current_.folder += path.substr(1);
}

void ScopeCollector::add(ast::DefaultsStatement line) {
  if (line.options == ast::Options{}) return changed().defaults.reset();
  auto options = placed(std::move(line.options), {text_->base});
  if (current_.defaults) options->inherit(*current_.defaults);
  changed().defaults = defaults_.emplace_back(std::move(options));
}

void ScopeCollector::add_function(const std::string& name) {
  if (current_.user.empty()) return homeless_.push_back(name);
  homes_.emplace(name, Definitions::Home{folder(), current_.user});
  by_user_[current_.user] = std::make_shared<Scope>(current_);  // That user may have no job.
}

void ScopeCollector::end_text() {
  check_folder();
  end_files();
  // These run as the scheduler's user, so not among files that another user can change.
  for (std::string& function : std::exchange(homeless_, {}))
    homes_.emplace(std::move(function), Definitions::Home{current_.user.empty() ? folder() : text_->folder});
}

void ScopeCollector::check_folder() {
  if (const auto place = std::exchange(folder_place_, std::nullopt)) machine_.check_folder(current_, *place);
}

void ScopeCollector::check_files(std::size_t first) {
  for (const auto& [file, place] : std::span{files_}.subspan(first))
    machine_.check_env_file(file, current_.user, place);
}

void ScopeCollector::end_files() {
  std::size_t taken = 0;
  for (const auto& [user, count] : std::exchange(files_checked_, {})) taken = std::max(taken, count);
  check_files(taken);
  files_.clear();
}

std::uint32_t ScopeCollector::for_job() {
  if (std::exchange(changed_, false)) {
    all_.push_back(std::make_shared<Scope>(current_));
    check_folder();
    check_files(std::exchange(files_checked_[current_.user], files_.size()));
  }
  return static_cast<std::uint32_t>(all_.size() - 1);
}

void ScopeCollector::finish(Definitions& definitions) {
  by_user_.erase("");
  for (const auto& scope : all_) {
    scope->functions = definitions.functions;
    by_user_[scope->user] = scope;
  }
  if (current_.user.empty()) by_user_[""] = std::make_shared<Scope>(std::move(current_));
  definitions.scopes = std::move(by_user_);

  definitions.homes = outer_.homes;
  if (homes_.empty()) return;
  if (outer_.homes) homes_.insert(outer_.homes->begin(), outer_.homes->end());
  definitions.homes = std::make_shared<const NameMap<Definitions::Home>>(std::move(homes_));
}

}  // namespace sched::plan
