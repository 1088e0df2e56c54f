#include "convert/exec_line.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "convert/section.hpp"
#include "sched/ast/limits.hpp"
#include "sched/text/lines.hpp"

namespace sched::plan {
namespace {

std::string for_shell(std::string_view text) {
  constexpr std::string_view safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (!text.empty() && text.find_first_not_of(safe) == std::string_view::npos) return std::string{text};
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string{c};
  return quoted + '\'';
}

/// Where systemd finds a bare name on this machine. The name itself, if it does not.
std::string find_program(const std::string& name) {
  for (const char* folder : {"/usr/local/sbin/", "/usr/local/bin/", "/usr/sbin/", "/usr/bin/", "/sbin/", "/bin/"}) {
    if (access((folder + name).c_str(), X_OK) == 0) return folder + name;
  }
  return name;
}

bool comes_from_systemd(std::string_view name) {
  return name.starts_with("TRIGGER_") ||
         is_among(name, {"MAINPID", "INVOCATION_ID", "SERVICE_RESULT", "EXIT_CODE", "EXIT_STATUS", "XDG_RUNTIME_DIR",
                         "RUNTIME_DIRECTORY", "STATE_DIRECTORY", "CACHE_DIRECTORY", "LOGS_DIRECTORY",
                         "CONFIGURATION_DIRECTORY", "CREDENTIALS_DIRECTORY"});
}

/// Takes `word` off `text` if it stands there alone and unquoted.
bool take_lone(std::string_view& text, std::string_view word) {
  text = trimmed(text);
  if (!text.starts_with(word) || !trimmed(text.substr(word.size(), 1)).empty()) return false;
  text.remove_prefix(word.size());
  return true;
}

/// Its arguments are kept both as values and as a shell's words. It goes through a shell only if it has a variable
/// that no value can stand for.
class ExecCommand {
 public:
  ExecCommand(ServiceContext& service, ExecLine& line, std::string_view first) : service_{service}, line_{line} {
    prefixes_ = first.substr(0, first.find_first_not_of("-@:+!"));
    program_ = service.specifiers.expand(first.substr(prefixes_.size()));
    if (program_.empty() || program_.starts_with('$') || program_.starts_with('|') ||
        (!program_.starts_with('/') && program_.find('/') != std::string::npos)) {
      throw BadValue{"a command begins with a program's name or its absolute path"};
    }
    if (!program_.starts_with('/')) program_ = find_program(program_);
    needs_shell_ = !program_.starts_with('/');
    // `!!` does something only on kernels older than sched runs on.
    if (!service.as_root && (has('+') || std::ranges::count(prefixes_, '!') == 1)) {
      line.losses.insert(fmt::format("{} runs as the job's user, not as root", program_));
    }
  }

  void add(std::string_view raw) {
    const std::string word = service_.specifiers.expand(raw);
    if (has(':')) return add_text(word);
    if (word.starts_with('$') && !word.starts_with("${") && !word.starts_with("$$")) return add_split(word.substr(1));
    add_substituted(word);
  }

  [[nodiscard]] ast::Step step() const {
    ast::Step run{ast::RunFile{program_, values_}};
    const std::string exec = splits_ ? "set -f; exec " : "exec ";
    std::vector<std::string> words = words_;
    if (has('@')) {
      if (words.empty()) throw BadValue{"after '@', the program needs a name to run under"};
      words.insert(words.begin() + 1, for_shell(program_));
      std::string script = fmt::format("{}-a {}", exec, fmt::join(words, " "));
      run = {ast::RunFile{"/bin/bash", {{.text = "-c"}, {.text = std::move(script)}}}};
    } else if (needs_shell_) {
      words.insert(words.begin(), for_shell(program_));
      run = {ast::Shell{{.text = fmt::format("{}{}", exec, fmt::join(words, " "))}}};
    }
    return has('-') ? ast::Step{ast::Try{{std::move(run)}}} : run;
  }

 private:
  [[nodiscard]] bool has(char prefix) const { return prefixes_.find(prefix) != std::string::npos; }

  void add_text(const std::string& text) {
    values_.push_back({.text = text});
    words_.push_back(for_shell(text));
  }

  void add_whole(const std::string& name) {
    values_.push_back({ast::Value::Kind::env, name});
    words_.push_back(fmt::format(R"("${{{}}}")", name));
  }

  /// If not, systemd takes it for empty.
  bool may_be_set(const std::string& name) {
    const bool comes_with_account = is_among(name, {"HOME", "LANG", "LOGNAME", "PATH", "SHELL", "USER"});
    if (comes_with_account || service_.variables.contains(name)) return true;
    if (comes_from_systemd(name)) line_.losses.insert(fmt::format("only systemd sets ${}", name));
    return service_.has_files && is_shell_name(name);
  }

  /// `$NAME` as a whole word gives the words of its value.
  void add_split(const std::string& name) {
    if (!may_be_set(name)) return;
    const auto& known = service_.in_files.contains(name) ? service_.in_files : service_.variables;
    const auto found = known.find(name);
    std::string_view value = found != known.end() ? found->second : std::string_view{};
    service_.copied += value.size();
    if (service_.copied > limits::unit_bytes) throw BadValue{"its variables come to more than the limit of 1 MiB"};
    const bool quotes = value.find_first_of("\"'\\") != std::string_view::npos;
    if (!service_.has_files && quotes) {
      while (const auto word = take_unit_word(value, Escapes::plain)) add_text(*word);
    } else if (!service_.has_files && !value.empty() && value.find_first_of(" \t\r\n") == std::string_view::npos) {
      add_whole(name);
    } else {
      if (service_.has_files) {
        (quotes ? line_.losses : line_.notes).insert(fmt::format("${} is split at blanks, also within quotes", name));
      }
      words_.push_back('$' + name);
      needs_shell_ = splits_ = true;
    }
  }

  /// `${NAME}` gives its value, and `$$` a `$`.
  void add_substituted(std::string_view word) {
    std::string shell;
    std::string text;
    for (std::string_view rest = word; !rest.empty();) {
      const std::size_t end = rest.starts_with("${") ? std::min(rest.find_first_of(":}"), rest.size()) : 0;
      if (end == 0 || !rest.substr(end).starts_with('}')) {
        text += rest.substr(0, std::max<std::size_t>(end, 1));
        rest.remove_prefix(rest.starts_with("$$") ? 2 : std::max<std::size_t>(end, 1));
        continue;
      }
      const std::string name{rest.substr(2, end - 2)};
      rest.remove_prefix(end + 1);
      if (end + 1 == word.size() && service_.variables.contains(name)) return add_whole(name);
      if (!may_be_set(name)) continue;
      shell += fmt::format(R"({}"${{{}}}")", text.empty() ? "" : for_shell(text), name);
      text.clear();
    }
    if (shell.empty()) return add_text(text);
    words_.push_back(text.empty() ? shell : shell + for_shell(text));
    needs_shell_ = true;
  }

  ServiceContext& service_;
  ExecLine& line_;
  std::string prefixes_;
  std::string program_;
  std::vector<ast::Value> values_;
  std::vector<std::string> words_;
  bool needs_shell_ = false;
  bool splits_ = false;
};

}  // namespace

ExecLine read_exec_line(std::string_view text, ServiceContext& service) {
  ExecLine line;
  while (const auto first = take_unit_word(text)) {
    ExecCommand command{service, line, *first};
    while (!take_lone(text, ";") && !text.empty()) command.add(take_lone(text, "\\;") ? ";" : *take_unit_word(text));
    line.steps.push_back(command.step());
  }
  return line;
}

}  // namespace sched::plan
