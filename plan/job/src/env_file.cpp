#include "sched/job/env_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <stdexcept>
#include <system_error>
#include <tao/pegtl.hpp>

#include "sched/ast/limits.hpp"
#include "sched/os/account.hpp"
#include "sched/os/descriptor.hpp"
#include "sched/os/read_file.hpp"
#include "sched/text/clip.hpp"
#include "sched/text/lines.hpp"

namespace sched {
namespace {

/// Its line ends are as they were saved.
std::string env_file_text(const std::filesystem::path& path) {
  // Opening a named pipe would otherwise wait for its writer.
  const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
  if (struct stat status{}; file && fstat(file.get(), &status) == 0 && !S_ISREG(status.st_mode))
    throw std::runtime_error("it is not a file");
  std::string bytes;
  if (!file || !read_up_to(file.get(), limits::env_file_bytes + 1, bytes))
    throw std::runtime_error(std::generic_category().message(errno));
  if (bytes.size() > limits::env_file_bytes)
    throw std::runtime_error(fmt::format("it is over the limit of {} MiB", limits::env_file_bytes >> 20U));
  std::optional<std::string> text = decode_text(std::move(bytes));
  if (!text) throw std::runtime_error("it is not valid UTF-16: save it as UTF-8");
  if (text->find('\0') != std::string::npos)
    throw std::runtime_error("it holds a NUL byte, which no variable can: save it as UTF-8 text");
  return *std::move(text);
}

std::string with_unix_line_ends(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) != "\r\n") plain += text[at] == '\r' ? '\n' : text[at];
  }
  return plain;
}

/// The actions of `env_rules::file`.
struct Assignments {
  std::string_view text;
  bool inherits;  ///< The job has the scheduler's variables.
  Variables::Entries entries;

  [[noreturn]] void refuse(std::string_view at, std::string_view cause) const {
    throw std::runtime_error(fmt::format("line {} {}", std::count(text.begin(), at.begin(), '\n') + 1, cause));
  }
  void begin(std::string_view name) { entries.emplace_back(name, ""); }
  void append(std::string_view part) { entries.back().second += part; }
  void unescape(std::string_view letter) { append(letter == "n" ? "\n" : letter == "t" ? "\t" : "\r"); }
  void trim(std::string_view /*written*/) { entries.back().second = trimmed(entries.back().second); }
  /// To Docker, a name alone passes a variable on.
  void pass_on(std::string_view name) const {
    if (!inherits || std::getenv(std::string{name}.c_str()) == nullptr)
      refuse(name, "has no '=', and names no variable that is set");
  }
  void no_assignment(std::string_view at) const { refuse(at, "is not NAME=value"); }
  void curly_quote(std::string_view at) const { refuse(at, "has a curly quote: write \" or '"); }
  void open_quote(std::string_view at) const { refuse(at, "opens a quote that is never closed"); }
  void trailer(std::string_view at) const { refuse(at, "has more after its closing quote"); }
};

/// `NAME=value` lines, as Docker, Compose, systemd and a shell's `export` have them. Nothing is substituted.
namespace env_rules {
using namespace tao::pegtl;

template <auto Action, class... Rules>
struct act : seq<Rules...> {};
template <class Rule>
struct actions : nothing<Rule> {};
template <auto Action, class... Rules>
struct actions<act<Action, Rules...>> {
  static void apply(const auto& match, Assignments& assignments) { (assignments.*Action)(match.string_view()); }
};

// clang-format off
struct blanks     : star<blank> {};
struct idle       : seq<blanks, sor<eof, one<'\n', '#', ';'>>> {};
struct name       : seq<identifier_first, star<sor<identifier_other, one<'.', '-'>>>> {};
/// The `export` of a shell, or the `set` of a batch file.
struct command    : opt<sor<TAO_PEGTL_STRING("export"), TAO_PEGTL_ISTRING("set")>, plus<blank>, at<name>> {};
template <class Rule> using kept = act<&Assignments::append, Rule>;

struct escape     : seq<one<'\\'>, sor<kept<one<'"', '\\', '$', '`'>>, act<&Assignments::unescape, one<'n', 't', 'r'>>, one<'\n'>>> {};
template <char Quote, class Part> using within = seq<one<Quote>, until<one<Quote>, Part>>;
struct quoted     : seq<sor<within<'"', sor<escape, kept<any>>>, within<'\'', kept<any>>>, sor<at<idle>, act<&Assignments::trailer>>> {};
/// A backslash at the end joins lines for systemd, and ends a folder's path on Windows.
struct continued  : sor<seq<at<string<' ', '\\', '\n'>>, kept<any>, any, any>,
                        seq<string<'\\', '\n'>, not_at<idle>, not_at<blanks, command, name, blanks, one<'='>>>> {};
struct bare       : star<not_at<blank, one<'#'>>, sor<continued, kept<not_one<'\n'>>>> {};
struct value      : sor<seq<blanks, sor<quoted, act<&Assignments::open_quote, one<'"', '\''>>,
                                        act<&Assignments::curly_quote, tao::pegtl::utf8::one<U'“', U'‘'>>>>,
                        act<&Assignments::trim, bare>> {};
struct assignment : sor<act<&Assignments::pass_on, name, at<idle>>, seq<act<&Assignments::begin, name>, blanks, one<'='>, value>,
                        act<&Assignments::no_assignment>> {};
struct file       : until<eof, sor<at<idle>, seq<blanks, command, assignment>>, star<not_one<'\n'>>, opt<one<'\n'>>> {};
// clang-format on

}  // namespace env_rules

Variables::Entries read_assignments(std::string_view text, bool inherits) {
  Assignments assignments{text, inherits};
  if (const auto invalid = text.substr(valid_size(text)); !invalid.empty()) assignments.refuse(invalid, "is not UTF-8");
  tao::pegtl::parse<env_rules::file, env_rules::actions>(tao::pegtl::memory_input{text, ""}, assignments);
  return std::move(assignments.entries);
}

}  // namespace

Variables::Entries read_env_file(const EnvFile& file, const Account* account) {
  try {
    const ActingAs acting{account};
    if (std::error_code unknown; file.optional && !exists(file.path, unknown) && !unknown) return {};
    std::string text = env_file_text(file.path);
    if (file.name.empty()) return read_assignments(with_unix_line_ends(text), account == nullptr);
    text.erase(text.find_last_not_of("\r\n") + 1);
    return {{file.name, std::move(text)}};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot read {} from '{}': {}", file.name.empty() ? "variables" : file.name,
                                         file.written, error.what()));
  }
}

}  // namespace sched
