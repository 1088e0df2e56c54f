// Steps, actions and statements, in their canonical spelling or with secrets left out.
#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "print_parts.hpp"
#include "sched/ast/print.hpp"
#include "sched/text/names.hpp"

namespace sched::ast {
namespace {

/// Whether a path or URL reads back whole without quotes.
bool stands_bare(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    // The last three bytes begin the wide spaces and the curly quotes.
    return static_cast<unsigned char>(c) > ' ' &&
           std::string_view{"\"[](){}\xc2\xe2\xef"}.find(c) == std::string_view::npos;
  });
}

std::string spell_path(const std::string& path) { return "%" + (stands_bare(path) ? path : quote(path)); }

std::string spell_value(const Value& value) {
  switch (value.kind) {
    case Value::Kind::string:
      return quote(value.text);
    case Value::Kind::param:
      return ":" + value.text;
    case Value::Kind::env:
      return "env " + value.text;
    case Value::Kind::path:
      return spell_path(value.text);
    default:
      return value.text;
  }
}

std::string spell_names(const std::vector<Clause<std::string>>& names) {
  return "[" + join(names, " ", [](const Clause<std::string>& name) { return print_name(name.value); }) + "]";
}

bool is_bare_url(const Value& url) {
  return url.kind == Value::Kind::string && stands_bare(url.text) &&
         (url.text.starts_with("http://") || url.text.starts_with("https://"));
}

/// The host and port of what follows a URL's `://`.
std::string_view host_of(std::string_view rest) {
  std::string_view host = rest.substr(0, rest.find_first_of("/?#\\"));
  if (const auto user = host.rfind('@'); user != std::string_view::npos) host.remove_prefix(user + 1);
  const auto colon = host.rfind(':');
  const bool not_a_port = colon != std::string_view::npos && !host.ends_with(']') &&
                          host.find_first_not_of("0123456789", colon + 1) != std::string_view::npos;
  return not_a_port ? host.substr(0, colon) : host;
}

Params masked(Params params) {
  for (Param& param : params) {
    const Value::Kind kind = param.value.kind;
    if (kind != Value::Kind::param && kind != Value::Kind::env) param.value = {Value::Kind::number, "***"};
  }
  return params;
}

struct StepSpeller {
  bool redacted = false;

  [[nodiscard]] std::string spell(const Step& step) const { return std::visit(*this, step.value); }

  [[nodiscard]] std::string argument(const Value& value) const {
    return " " + (redacted ? print_redacted(value) : spell_value(value));
  }
  [[nodiscard]] std::string arguments(const std::vector<Value>& values) const {
    return join(values, "", [this](const Value& value) { return argument(value); });
  }
  [[nodiscard]] std::string input(const Box<Value>& value) const {
    return value && !redacted ? " input" + argument(*value) : "";
  }

  std::string operator()(const Call& call) const {
    // The argument of `plan` is a whole job, which may hold headers and bodies.
    if (redacted && same_name(call.name, "plan")) return call.name;
    if (redacted && same_name(call.name, "notify")) return call.name;
    return call.name + arguments(call.arguments);
  }
  std::string operator()(const RunFile& file) const {
    return spell_path(file.path) + arguments(file.arguments) + input(file.input);
  }
  std::string operator()(const Shell& shell) const { return "shell" + argument(shell.command) + input(shell.input); }

  std::string operator()(const HttpRequest& request) const {
    constexpr std::array<const char*, 4> methods{"get ", "post ", "put ", "delete "};
    std::string text = methods.at(static_cast<std::size_t>(request.method));
    const Value& url = request.url;
    if (redacted && url.kind == Value::Kind::string) {
      const auto mark = url.text.find("://");
      if (mark == std::string::npos) return text + "URL";
      return text.append(url.text, 0, mark + 3).append(host_of(std::string_view{url.text}.substr(mark + 3)));
    }
    text += is_bare_url(url) ? url.text : spell_value(url);
    if (redacted) return text;
    if (request.body) text += argument(*request.body);
    for (const Header& header : request.headers) text += " header " + quote(header.name) + argument(header.value);
    return text;
  }

  std::string operator()(const Sequence& sequence) const {
    if (sequence.steps.empty()) return "[]";
    return join(sequence.steps, " >> ", [this](const Step& step) { return spell(step); });
  }
  std::string operator()(const Parallel& parallel) const {
    return "(" + join(parallel.steps, " & ", [this](const Step& step) { return spell(step); }) + ")";
  }
  std::string operator()(const Try& attempt) const { return "try " + spell_as_one(attempt.steps.front()); }
  std::string operator()(const NamedStep& named) const { return named.name + ": " + spell_as_one(named.steps.front()); }

  [[nodiscard]] std::string spell_as_one(const Step& step) const {
    const auto* sequence = std::get_if<Sequence>(&step.value);
    return sequence != nullptr && !sequence->steps.empty() ? "[" + spell(step) + "]" : spell(step);
  }
};

struct StatementSpeller {
  std::string operator()(const Job& job) const {
    std::string head = print(job.schedule);
    if (!job.upstreams.empty()) head += (head.empty() ? "after " : " after ") + spell_names(job.upstreams);
    return (job.name ? job.name->value + ": " : "") + head + (job.action ? " do " + print(*job.action) : "");
  }
  std::string operator()(const PoolDefinition& pool) const {
    return "pool " + pool.name.value + " " + std::to_string(pool.size);
  }
  std::string operator()(const ZoneStatement& line) const { return "zone " + line.zone.value; }
  std::string operator()(const EnvStatement& line) const { return "env " + line.name + " " + quote(line.value); }
  std::string operator()(const EnvFileStatement& line) const {
    return (line.name.empty() ? "env-file " : "env " + line.name + " ") + spell_path(line.path.value) +
           (line.optional ? " optional" : "");
  }
  std::string operator()(const NoEnvStatement& /*line*/) const { return "env none"; }
  std::string operator()(const UserStatement& line) const {
    const std::string& name = line.name.value;
    const bool plain = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos &&
                       !name.starts_with('-') && name != "do";
    return "user " + (plain ? name : quote(name));
  }
  std::string operator()(const DefaultsStatement& line) const {
    return line.options == Options{} ? "defaults none" : "defaults" + print(line.options);
  }
  std::string operator()(const FolderStatement& line) const { return "folder " + quote(line.path.value); }
  std::string operator()(const SetDefinition& set) const { return set.name.value + ": " + print(set.set); }
  std::string operator()(const FunctionDefinition& function) const {
    std::string parameters;
    bool after_default = false;
    for (const Parameter& parameter : function.parameters) {
      // Without the comma, `n: 30, days` would read as one duration.
      if (!parameters.empty()) parameters += after_default && !parameter.fallback ? ", " : " ";
      parameters += parameter.name + (parameter.fallback ? ": " + spell_value(*parameter.fallback) : "");
      after_default = parameter.fallback.has_value();
    }
    const std::string body = print(function.body);
    return function.name.value + (function.open ? ": open " : ": ") +
           (parameters.empty() ? "does " : "func [" + parameters + "] ") + (body == "[]" ? body : "[" + body + "]");
  }
};

}  // namespace

std::string quote(std::string_view text) {
  constexpr std::string_view special = "\"\\\n\t\r";
  constexpr std::string_view escapes = "\"\\ntr";
  std::string literal = "\"";
  for (const char c : text) {
    const auto index = special.find(c);
    if (index != std::string_view::npos) literal += '\\';
    literal += index == std::string_view::npos ? c : escapes[index];
  }
  return literal + '"';
}

std::string print_name(std::string_view name) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0 || c > '~'; };
  const auto in_word = [&](unsigned char c) { return is_letter(c) || std::isdigit(c) != 0 || c == '_'; };
  bool plain = !name.empty() && is_letter(name.front());
  for (std::size_t at = 1; plain && at < name.size(); ++at) {
    plain =
        in_word(name[at]) || ((name[at] == '-' || name[at] == '.') && at + 1 < name.size() && in_word(name[at + 1]));
  }
  return plain ? std::string{name} : quote(name);
}

std::string print_params(const Params& params) {
  return "[" + join(params, " ", [](const Param& param) { return param.name + ": " + spell_value(param.value); }) + "]";
}

std::string print(const Step& step) { return StepSpeller{}.spell(step); }

std::string cut_urls(std::string_view text) {
  std::string kept;
  for (auto mark = text.find("://"); mark != std::string_view::npos; mark = text.find("://")) {
    kept += text.substr(0, mark + 3);
    text.remove_prefix(mark + 3);
    const std::string_view rest = text.substr(0, text.find_first_of(" \t\n\"'"));
    kept += host_of(rest);
    text.remove_prefix(rest.size());
  }
  return kept.append(text);
}

std::string print_redacted(const Value& value) {
  if (value.kind == Value::Kind::url) return cut_urls(value.text);
  return value.kind == Value::Kind::string ? quote(cut_urls(value.text)) : spell_value(value);
}

std::string print_redacted(Rule rule) {
  rule.preset = masked(rule.preset);
  return print(rule);
}

std::string print_redacted(Options options) {
  options.params = masked(std::move(options.params));
  std::string hooks;
  if (const auto step = std::exchange(options.on_failure, {})) hooks += " on-failure " + print_redacted(*step);
  if (const auto step = std::exchange(options.on_success, {})) hooks += " on-success " + print_redacted(*step);
  return print(options) + hooks;
}

std::string print_redacted(const RuleList& schedule) {
  return join(schedule.rules, " also ", [](const Rule& rule) { return print_redacted(rule); });
}

std::string print_redacted(const Step& step) { return StepSpeller{.redacted = true}.spell(step); }

std::string print(const Options& options) {
  constexpr std::array<const char*, 4> overlaps{" overlap skip", " overlap queue", " overlap allow",
                                                " overlap replace"};
  constexpr std::array<const char*, 3> misses{" missed skip", " missed once", " missed all"};
  std::string text;
  if (!options.params.empty()) text += " with " + print_params(options.params);
  if (options.timeout) text += " timeout " + print_duration(*options.timeout);
  if (options.overdue) text += " overdue " + print_duration(*options.overdue);
  if (options.written.retry || options.retry != Retry{}) text += " retry " + std::to_string(options.retry.times);
  if (options.retry.after != Retry{}.after) text += " after " + print_duration(options.retry.after);
  if (options.written.overlap || options.overlap != Overlap::skip)
    text += overlaps.at(static_cast<std::size_t>(options.overlap));
  if (options.missed) text += misses.at(static_cast<std::size_t>(*options.missed));
  if (options.written.jitter || options.jitter != Duration{}) text += " jitter " + print_duration(options.jitter);
  if (options.written.pools || !options.pools.empty()) text += " uses " + spell_names(options.pools);
  if (options.on_failure) text += " on-failure " + print(*options.on_failure);
  if (options.on_success) text += " on-success " + print(*options.on_success);
  return text;
}

std::string print(const Action& action) { return print(action.step) + print(action.options); }

std::string print(const Statement& statement) { return std::visit(StatementSpeller{}, statement); }

}  // namespace sched::ast
