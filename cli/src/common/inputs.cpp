#include "common/inputs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <charconv>
#include <deque>
#include <limits>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "common/output.hpp"
#include "sched/grammar/parse.hpp"

namespace sched::cli {
namespace {

Zone zone_from(const Arguments& arguments, const ZoneDatabase& zones) {
  if (const auto name = arguments.value(zone_option)) {
    if (auto zone = zones.find(*name)) return *std::move(zone);
    refuse(fmt::format("--zone: unknown time zone '{}'", *name), zones.suggest(*name));
  }
  try {
    return zones.local();
  } catch (const std::runtime_error& error) {
    refuse(error.what(), "name a zone with --zone");
  }
}

}  // namespace

plan::Settings settings_from(const Arguments& arguments, plan::Settings::Purpose purpose) {
  plan::Settings settings{.zones = std::make_shared<ZoneDatabase>(), .purpose = purpose};
  settings.zone = zone_from(arguments, *settings.zones);
  std::error_code no_working_folder;
  settings.folder = std::filesystem::current_path(no_working_folder);
  settings.now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  settings.now = moment_given(arguments, now_option, settings).value_or(settings.now);
  if (arguments.has(crontab_option) || arguments.has(system_option) || arguments.has(user_option)) {
    if (arguments.has(user_option) && !arguments.has(system_option)) {
      refuse("--user picks from a crontab that has a user column", "add --system");
    }
    settings.crontab = {.system = arguments.has(system_option),
                        .user = arguments.value(user_option),
                        .all_users = purpose != plan::Settings::Purpose::run};
  }
  return settings;
}

std::optional<Instant> moment_given(const Arguments& arguments, const Option& option, const plan::Settings& settings,
                                    plan::Side side, bool end_of_day) {
  const auto text = arguments.value(option);
  if (!text) return std::nullopt;
  Reports reports;
  const auto at =
      plan::read_moment({std::string{option.name}, *text}, settings.zone, settings.now, end_of_day, reports, side);
  if (!at) throw CommandError{std::move(reports)};
  return at;
}

Duration read_duration(std::string_view label, const std::string& text) {
  Diagnostics faults;
  if (const auto duration = grammar::parse_duration(text, faults)) return *duration;
  Reports reports;
  locate({std::string{label}, text}, std::move(faults), reports);
  throw CommandError{std::move(reports)};
}

std::uint64_t read_size(std::string_view label, const std::string& text) {
  std::uint64_t count = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  std::string unit = lower_case(rest);
  std::erase(unit, ' ');
  unsigned shift = 0;
  for (const std::string_view prefix : {"", "k", "m", "g", "t"}) {
    const bool matches =
        unit.starts_with(prefix) &&
        (unit.size() == prefix.size() || unit.substr(prefix.size()) == "b" || (shift > 0 && unit.substr(1) == "ib"));
    if (error == std::errc{} && matches && count <= (std::numeric_limits<std::uint64_t>::max() >> shift))
      return count << shift;
    shift += 10;
  }
  refuse(fmt::format("{} takes a size, found '{}'", label, text),
         "write a whole number and a unit, as in 500MiB or 2GiB");
}

ast::Params params_given(const Arguments& arguments) {
  ast::Params params;
  NameMap<bool> seen;
  for (const std::string& given : arguments.values(with_option)) {
    const std::size_t mark = given.find('=');
    // What was given is not quoted: it may be a secret.
    if (mark == std::string::npos) refuse("--with takes NAME=VALUE, and one has no '='");
    const std::string name = given.substr(0, mark);
    if (name.empty() || json_string(name) != '"' + name + '"') {
      refuse(fmt::format("--with: '{}' cannot be the name of a param", printable(name)));
    }
    if (!seen.emplace(name, true).second) refuse(fmt::format("--with gives '{}' more than once", name));
    params.push_back({name, {.text = given.substr(mark + 1)}});
  }
  return params;
}

bool path_exists(const std::string& word) { return access(word.c_str(), F_OK) == 0; }

bool looks_like_path(std::string_view word) {
  if (word.starts_with('/') || word.starts_with("./") || word.starts_with("../") || word.starts_with("~/")) return true;
  if (word.ends_with(".sched")) return word.find(" do ") == std::string_view::npos;
  const bool starts_as_name = !word.empty() && static_cast<unsigned char>(word.front()) >= 'A';
  return starts_as_name && word.find(' ') == std::string_view::npos && word.find_first_of("/.") < word.size() - 1;
}

void refuse_waiting_on_terminal(const Arguments& arguments, std::string_view wanted) {
  if (isatty(STDIN_FILENO) == 1) refuse_lack(arguments.line.front(), wanted);
}

plan::Input input_named(const std::string& word) {
  if (word != "-") return {.name = word};
  plan::Input input{.kind = plan::Input::Kind::text, .name = "<stdin>"};
  if (auto fault = plan::read_text(STDIN_FILENO, input.text)) {
    throw CommandError{{Report{.file = input.name, .message = *std::move(fault)}}};
  }
  return input;
}

std::vector<plan::Input> plan_inputs(const Arguments& arguments) {
  std::vector<plan::Input> inputs;
  inputs.reserve(arguments.words.size());
  for (const std::string& word : arguments.words) {
    if (word.find(' ') != std::string::npos && !path_exists(word) && !looks_like_path(word)) {
      refuse(fmt::format("there is no file or folder '{}'", word),
             "a job goes after -e, and a phrase alone to 'sched explain'");
    }
    inputs.push_back(input_named(word));
  }
  for (const std::string& text : arguments.values(inline_option)) {
    inputs.push_back({plan::Input::Kind::text, "<-e>", text});
  }
  if (inputs.empty()) {
    refuse_waiting_on_terminal(arguments, "a plan");
    inputs.push_back(input_named("-"));
  }
  return inputs;
}

void accept(const Reports& reports, const Arguments& arguments) {
  if (has_errors(reports)) throw CommandError{reports};
  print_reports(reports, arguments.json());
}

const Jobs& keep_until_exit(Jobs jobs) {
  static auto& kept = *new std::deque<Jobs>;
  static std::mutex mutex;
  const std::scoped_lock lock{mutex};
  return kept.emplace_back(std::move(jobs));
}

}  // namespace sched::cli
