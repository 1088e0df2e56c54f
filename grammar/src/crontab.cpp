// The grammars of a crontab and of a script's SET SCHEDULE lines. Both match any text; the actions judge each line.
#include "sched/grammar/crontab.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "character_rules.hpp"
#include "lexer/literals.hpp"
#include "parser/parser.hpp"
#include "sched/ast/limits.hpp"
#include "sched/text/names.hpp"

namespace sched::grammar {
namespace crontab_rules {
namespace {
using namespace characters;

/// Its public functions are the actions of `crontab`.
class Reader {
 public:
  Reader(std::string_view text, bool has_users, const std::function<void(CrontabLine)>& take, Diagnostics& diagnostics)
      : text_(text), user_column_(has_users), take_(take), diagnostics_(diagnostics) {}

  [[nodiscard]] bool user_column() const { return user_column_; }

  void empty_line(std::string_view /*nothing*/) { take_(CrontabComment{}); }
  void comment(std::string_view part) { take_(CrontabComment{span_in(text_, part)}); }

  void name(std::string_view part) { name_ = part; }
  void quoted_value(std::string_view part) { value_ = part; }
  void bare_value(std::string_view part) { warn_of_lookalike(value_ = part); }
  void end_variable(std::string_view /*value*/) {
    if (is_sound([&] { check_text(value_); })) take_(CrontabVariable{span_in(text_, name_), span_in(text_, value_)});
  }

  void field(std::string_view part) { job_.fields.push_back(span_in(text_, part)); }
  void user(std::string_view part) { user_ = part; }
  void flags(std::string_view part) { job_.flags = span_in(text_, part); }
  void add_to_command(std::string_view part) { job_.command += part; }
  void add_to_input(std::string_view part) { job_.input += part; }
  void break_input(std::string_view /*percent*/) { job_.input += '\n'; }
  void end_job(std::string_view part) {
    job_.text = span_in(text_, part);
    job_.user = span_in(text_, user_.empty() ? part.substr(0, 0) : user_);
    if (!job_.input.empty() && !job_.input.ends_with('\n')) job_.input += '\n';
    warn_of_date_format();
    if (is_sound([&] { read_job(part); })) {
      warn_of_lookalike(part);
      take_(std::move(job_));
    }
    job_ = {};
    user_ = {};
  }

  template <StaticText Message, StaticText Hint>
  void fault(std::string_view part) {
    report({span_in(text_, part), Message.letters, Hint.letters});
  }

 private:
  void report(Diagnostic error) {
    error.quotes_text = true;
    note_error(std::move(error), diagnostics_);
  }

  /// Runs `check`, and reports its refusal.
  bool is_sound(auto check) try {
    check();
    return true;
  } catch (Refusal& refusal) {
    report(std::move(refusal.diagnostic));
    return false;
  }

  /// A plan could not hold other text.
  void check_text(std::string_view part) const {
    if (part.size() > limits::action_bytes / 2)
      refuse(span_in(text_, part.substr(0, 0)),
             fmt::format("this is over the limit of {} KiB", limits::action_bytes >> 11U));
    check_encoding(part, span_in(text_, part));
  }

  [[nodiscard]] ast::Rule read_times() const {
    constexpr std::string_view no_job = "expected five time fields and a command, or NAME=value";
    const Span all{job_.fields.front().begin, job_.fields.back().end};
    Lexer lexer{text_.substr(0, all.end)};
    for (const Span one : job_.fields) {
      if (const auto found = find_lookalike(lexer.text_of(one), one.begin))
        refuse(found->span, "expected a time field, found " + found->message, found->hint);
    }
    const std::string_view words = lexer.text_of(all);
    if ((words[0] != '@' && job_.fields.size() < 5) || words.size() > limits::rule_bytes) refuse(all, no_job);
    if (same_name(words, "@every"))
      refuse(all, "cron has no '@every'", "in a plan, write it as in: @every 5m do \"command\"");
    lexer.read_all(all.begin);
    lexer.end_statement();
    std::optional<ast::Rule> rule = read_whole_cron(lexer);
    if (!rule) refuse(all, no_job);
    return *std::move(rule);
  }

  void read_job(std::string_view part) {
    job_.rule = read_times();
    if (user_column_ && (user_.empty() || user_.find_first_of("/[({\"'=") != std::string_view::npos)) {
      refuse(job_.user, user_.empty() ? "expected a user name" : fmt::format("'{}' is not a user name", user_),
             "if this crontab has no user column, leave out --system");
    }
    if (job_.command.starts_with('-'))
      refuse({job_.text.begin, job_.text.begin + 2}, "expected a command, or one of the flags -n, -q and -s before it");
    if (job_.command.empty()) refuse(job_.text, "expected a command");
    check_text(part);
  }

  /// `date +%F` is cut at the `%`, here as in cron.
  void warn_of_date_format() {
    const auto ends_command = [&](std::string_view end) { return job_.command.ends_with(end); };
    if (job_.input.empty() || std::ranges::none_of(std::array{" +", "+\"", "+'", "\"+", "'+"}, ends_command)) return;
    diagnostics_.push_back({job_.text, "this command ends at its first '%', and the rest is its standard input",
                            "to pass a '%' on, write '\\%'", Severity::warning});
  }

  /// Cron passes these on as they are. After a straight quote they may well be meant as text.
  void warn_of_lookalike(std::string_view part) {
    auto found = find_lookalike(part.substr(0, part.find_first_of("\"'#%")), span_in(text_, part).begin);
    if (!found || text_.substr(found->span.begin).starts_with("’")) return;
    diagnostics_.push_back(
        {found->span, found->message + " is passed on as part of a word", std::move(found->hint), Severity::warning});
  }

  std::string_view text_;
  bool user_column_;
  const std::function<void(CrontabLine)>& take_;
  Diagnostics& diagnostics_;

  // Of the line that is being read.
  std::string_view name_;
  std::string_view value_;
  std::string_view user_;
  CrontabJob job_;
};

bool has_user_column(const Reader& reader, std::string_view /*rest*/) { return reader.user_column(); }
void add_schedule_line(std::vector<std::string_view>& found, std::string_view line) { found.push_back(line); }

// clang-format off
struct blanks        : star<gap> {};
struct end           : sor<line_end, eof> {};
struct character     : not_one<'\r', '\n'> {};
struct rest          : star<character> {};
template <char... Stops> struct word : plus<not_at<gap>, not_one<'\r', '\n', Stops...>> {};
template <class... Line> struct lines : until<eof, not_at<eof>, blanks, Line..., end> {};
template <StaticText Message, StaticText Hint, class... Rules> using faulty = act<&Reader::fault<Message, Hint>, Rules..., rest>;

template <auto Action, char Quote> using within = seq<one<Quote>, act<Action, star<not_one<'\r', '\n', Quote>>>, one<Quote>>;
template <auto Action> using quoted = sor<within<Action, '"'>, within<Action, '\''>>;
struct no_quote      : not_at<one<'"', '\''>> {};
struct name          : sor<quoted<&Reader::name>, act<&Reader::name, no_quote, word<'='>>> {};
struct value         : sor<quoted<&Reader::quoted_value>, act<&Reader::bare_value, no_quote, star<blanks, word<>>>> {};
struct variable      : seq<name, blanks, one<'='>, blanks, sor<act<&Reader::end_variable, value, blanks, at<end>>,
                           faulty<"a value that starts with a quote must end with it", "cron allows nothing after the closing quote, not even a comment">>> {};
struct no_job        : sor<act<&Reader::empty_line, at<end>>, seq<one<'#'>, act<&Reader::comment, rest>>, variable> {};

// Lines of other schedulers, which would pass for a crontab's with a part of their schedule as the command.
struct numeric_field : seq<sor<digit, one<'*', '?'>>, star<sor<digit, one<'*', '/', ',', '-', '#', 'L'>>>, at<gap>> {};
/// `mon` alone, in small letters, may be a command.
struct named_field   : sor<seq<at<upper>, short_day, opt<one<'L'>>, at<gap>>,
                           seq<list<short_day, one<'-', ','>>, opt<one<'#', '/'>, digit>, gaps, numeric_field>,
                           seq<short_day, plus<one<'-', ','>, short_day>, at<gap>>, seq<short_day, one<'#'>, digit>> {};
struct supercronic   : faulty<"this line has six or seven time fields, as supercronic takes, and a crontab has five",
                              "in a plan, six fields begin with the second, and seven end with the year: 0 30 9 * * * 2030 do \"command\"",
                              at<numeric_field>, rep<5, word<>, gaps>, sor<numeric_field, named_field>> {};
struct anacron       : faulty<"this is a line of an anacrontab, which is not a crontab", "'sched convert' turns an anacrontab into a plan",
                              sor<seq<one<'@'>, not_at<TAO_PEGTL_ISTRING("every")>, word<>>, digits>, gaps, digits, gaps,
                              not_at<one<'L', 'l'>, sor<gap, one<'W', 'w', '-', ','>>>, alpha> {};

struct field         : act<&Reader::field, word<>> {};
struct time_fields   : if_then_else<at<one<'@'>>, field, seq<field, rep_opt<4, gaps, field>>> {};
struct flags         : act<&Reader::flags, list<seq<one<'-'>, plus<one<'n', 'q', 's'>>, at<gap>>, gaps>> {};
/// A backslash keeps even a blank that ends the line.
struct in_command    : sor<seq<one<'\\'>, character>, seq<gaps, not_at<end>>, seq<not_at<gap>, not_one<'\r', '\n', '%'>>> {};
struct command       : star<sor<seq<one<'\\'>, act<&Reader::add_to_command, one<'%', '\\'>>>, act<&Reader::add_to_command, in_command>>> {};
struct input         : star<sor<seq<one<'\\'>, act<&Reader::add_to_input, one<'%'>>>, act<&Reader::break_input, one<'%'>>,
                                act<&Reader::add_to_input, sor<two<'\\'>, character>>>> {};
struct user          : seq<when<has_user_column>, act<&Reader::user, word<>>> {};
struct job           : seq<time_fields, blanks, opt<user>, blanks, opt<flags>, blanks, act<&Reader::end_job, command, blanks, opt<one<'%'>, input>>> {};

struct crontab       : lines<sor<no_job, anacron, supercronic, job>> {};
struct anacrontab    : seq<star<not_at<eof>, blanks, no_job, end>, blanks, anacron> {};

struct any_quote     : sor<one<'"', '\'', '{'>, tao::pegtl::utf8::range<0x2018, 0x201F>> {};
struct in_capitals   : seq<TAO_PEGTL_STRING("SET"), gaps, TAO_PEGTL_KEYWORD("SCHEDULE")> {};
/// With no quote after them, the words in small letters are taken for prose.
struct in_any_case   : seq<TAO_PEGTL_ISTRING("set"), gaps, TAO_PEGTL_ISTRING("schedule"), blanks, any_quote> {};
struct schedule_line : act<add_schedule_line, sor<in_capitals, in_any_case>, star<not_at<one<';'>, blanks, end>, character>> {};
struct script        : lines<opt<sor<one<'#'>, two<'/'>, two<'-'>>>, blanks, opt<schedule_line>, rest> {};
// clang-format on

}  // namespace
}  // namespace crontab_rules

void parse_crontab(std::string_view text, bool user_column, const std::function<void(CrontabLine)>& take,
                   Diagnostics& diagnostics) try {
  if (const std::size_t null = text.find('\0'); null != std::string_view::npos)
    refuse(span_in(text, text.substr(null, 1)), "this is UTF-16 or binary data, not UTF-8 text",
           "save the file as UTF-8");
  crontab_rules::Reader reader{text, user_column, take, diagnostics};
  run_grammar<crontab_rules::crontab>(text, reader);
} catch (Refusal& refusal) {
  diagnostics.push_back(std::move(refusal.diagnostic));
}

bool is_anacrontab(std::string_view text) { return run_grammar<crontab_rules::anacrontab>(text); }

std::vector<Span> find_schedule_lines(std::string_view script) {
  std::vector<std::string_view> lines;
  run_grammar<crontab_rules::script>(script, lines);
  std::vector<Span> found(lines.size());
  std::ranges::transform(lines, found.begin(), [script](std::string_view line) { return span_in(script, line); });
  return found;
}

}  // namespace sched::grammar
