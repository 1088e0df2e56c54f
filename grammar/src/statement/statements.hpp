// Statements: jobs with their options, and definitions.
#pragma once

#include "sched/ast/statement.hpp"
#include "sched/text/suggestion.hpp"
#include "schedule/schedule.hpp"
#include "statement/steps.hpp"

namespace sched::grammar {

[[noreturn]] inline void refuse_name(const Match& match, Span span, std::string_view what) {
  match.complain(span, fmt::format("reads as a keyword, so it cannot name {}", what), "choose another name");
}

inline Name read_name(const Match& match) {
  Name name = read_label(match);
  if (!may_name_a_job(name.value)) refuse_name(match, name.span, "anything");
  return name;
}

inline JobDraft begin_job(ast::Statement& statement) { return {std::get<ast::Job>(statement)}; }
inline ast::RuleList& job_schedule(JobDraft& draft) { return draft.job.schedule; }
inline void set_job_name(JobDraft& draft, Name&& name) { draft.job.name = std::move(name); }
inline void set_step(JobDraft& draft, ast::Step&& step) { draft.job.action.emplace(std::move(step)); }
inline void end_job(const Match& match, JobDraft& draft) { draft.job.span = match.span(); }

inline void note_option(const Match& match, JobDraft& draft) {
  if (std::ranges::count(draft.options_given, match.first().kind) > 0)
    refuse(match.span(), fmt::format("this job already has the option {}", match.quoted()));
  draft.options_given.push_back(match.first().kind);
}

inline void set_params(JobDraft& draft, ast::Params params) {
  check_params(params);
  draft.options().params = std::move(params);
}

inline void set_timeout(const Match& match, JobDraft& draft, Duration timeout) {
  if (timeout == Duration{})
    refuse(match.span(), "a timeout of 0 would stop every run at once", "leave the option out for no timeout");
  draft.options().timeout = timeout;
}

inline void set_overdue(const Match& match, JobDraft& draft, Duration overdue) {
  if (overdue == Duration{}) refuse(match.span(), "every run would be overdue at once", "give a duration above 0");
  draft.options().overdue = overdue;
}

inline void set_retry(JobDraft& draft, Token times, std::optional<Duration> after) {
  if (times.value > limits::times)
    refuse(times.span, fmt::format("this is over the limit of {} retries", limits::times));
  draft.options().retry = {static_cast<std::uint32_t>(times.value), after.value_or(ast::Retry{}.after)};
  draft.options().written.retry = true;
}

/// The place of the last word among `names`.
inline std::ptrdiff_t choose(const Match& match, std::initializer_list<std::string_view> names,
                             std::string_view expected) {
  const std::string_view word = match.text_of(match.last());
  const auto* found = std::ranges::find_if(names, [&](std::string_view name) { return same_name(name, word); });
  if (found != names.end()) return found - names.begin();
  refuse(match.last().span, fmt::format("expected {}, found {}", expected, match.quoted(match.last().span)),
         did_you_mean(word, names));
}

inline constexpr StaticText overlap_words{"'skip', 'queue', 'allow' or 'replace'"};
inline constexpr StaticText missed_words{"'skip', 'once' or 'all'"};

inline void set_overlap(const Match& match, JobDraft& draft) {
  draft.options().overlap =
      static_cast<ast::Overlap>(choose(match, {"skip", "queue", "allow", "replace"}, overlap_words.letters));
  draft.options().written.overlap = true;
}
inline void set_missed(const Match& match, JobDraft& draft) {
  draft.options().missed = static_cast<ast::Missed>(choose(match, {"skip", "once", "all"}, missed_words.letters));
}
inline void set_jitter(JobDraft& draft, Duration jitter) {
  draft.options().jitter = jitter;
  draft.options().written.jitter = true;
}
inline void add_pools(JobDraft& draft, List<Name> pools) {
  add_names(pools, draft.pools_given, draft.options().pools);
  draft.options().written.pools = true;
}
inline void set_on_failure(JobDraft& draft, ast::Step&& step) { draft.options().on_failure = std::move(step); }
inline void set_on_success(JobDraft& draft, ast::Step&& step) { draft.options().on_success = std::move(step); }

inline void end_action(const Match& match, JobDraft& draft) {
  draft.job.action->span = match.span();
  if (match.next().kind != Tok::end) match.expected("an option or the end of the job", hint_after_action(match));
}

inline ast::Parameter read_parameter(Name&& name, std::optional<ast::Value> fallback) {
  if (fallback) check_param_value(*fallback);
  return {std::move(name.value), std::move(fallback), name.span};
}

inline void define_function(const Match& match, ast::Statement& statement, Name&& name,
                            std::vector<ast::Parameter> parameters, ast::Step&& body) {
  if (look_up(name.value).group == WordGroup::action) refuse_name(match, name.span, "a function");
  check_distinct(parameters);
  statement = ast::FunctionDefinition{std::move(name), std::move(parameters), std::move(body),
                                      match.tokens[1].kind == Tok::name};
}

inline void define_set(const Match& match, ast::Statement& statement, Name&& name, Factor&& block) {
  const Token token = as_token(name.value);
  if (token.kind != Tok::name && !token.has(Token::soft)) refuse_name(match, name.span, "a set");
  statement = ast::SetDefinition{std::move(name), {std::move(block.items), block.span}};
}

inline void define_pool(const Match& match, ast::Statement& statement, Name&& name, Token size) {
  if (!may_name_a_job(name.value)) refuse_name(match, name.span, "a pool");
  if (size.value < 1 || size.value > limits::pool_size)
    refuse(size.span, fmt::format("a pool's size is from 1 to {}", limits::pool_size));
  statement = ast::PoolDefinition{std::move(name), static_cast<std::uint32_t>(size.value)};
}

inline void define_zone(ast::Statement& statement, Name&& zone) { statement = ast::ZoneStatement{std::move(zone)}; }

inline void define_env(const Match& match, ast::Statement& statement, Name&& name) {
  statement = ast::EnvStatement{std::move(name.value), string_of(match, match.last()), match.span()};
}

inline void define_env_file(ast::Statement& statement, std::optional<Name> name, ast::Value&& path,
                            std::optional<Token> optional) {
  statement = ast::EnvFileStatement{name ? name->value : "", {std::move(path.text), path.span}, optional.has_value()};
}

inline void end_env(ast::Statement& statement) { statement = ast::NoEnvStatement{}; }

/// An account's name follows no rule of the language's, so it is whatever stands up to the next space.
inline void define_user(ast::Statement& statement, Name&& user) {
  const auto is_odd = [](unsigned char c) { return c < ' ' || c == ':' || c == '/' || c == '"'; };
  if (user.value.empty() || user.value.size() > limits::user_name_bytes || std::ranges::any_of(user.value, is_odd))
    refuse(user.span, "this cannot be the name of a user", "write it as in: user www-data");
  statement = ast::UserStatement{std::move(user)};
}

/// The options are read as those of a job with no step.
inline void begin_defaults(JobDraft& draft) { draft.job.action.emplace(ast::Step{ast::Sequence{}}); }

inline void define_defaults(const Match& match, ast::Statement& statement) {
  if (match.next().kind != Tok::end || match.tokens.size() == 1)
    match.expected("an option, as in 'defaults timeout 1 h'", match.tokens.size() > 1 ? hint_after_action(match) : "");
  ast::Options options = std::move(std::get<ast::Job>(statement).action->options);
  statement = ast::DefaultsStatement{std::move(options)};
}

inline void define_folder(const Match& match, ast::Statement& statement) {
  std::string path = string_of(match, match.last());
  if (path.empty()) refuse(match.last().span, "this path is empty");
  statement = ast::FolderStatement{{std::move(path), match.last().span}};
}

// clang-format off
namespace rules {

template <Tok Word, auto Action, class... Rules> using option_of = act<Action, act<note_option, is<Word>>, Rules...>;
struct elapsed      : expect<act<read_elapsed, length>, "a duration such as '10 mn'"> {};
struct next_pool    : seq<opt<joint>, not_at<sor<cue<Cue::overdue>, cue<Cue::uses>>>, given_name> {};
struct uses         : act<add_pools, cue<Cue::uses>, expect<sor<name_block, seq<given_name, star<next_pool>>>, "a pool, as in 'uses db'">> {};
struct option       : sor<uses,
                          option_of<T::with, set_params, params>,
                          option_of<T::timeout, set_timeout, elapsed>,
                          act<set_overdue, act<note_option, cue<Cue::overdue>>, elapsed>,
                          option_of<T::retry, set_retry, expect<keep<is<T::number>>, "the number of retries">, opt<is<T::times>>, opt<is<T::after>, elapsed>>,
                          option_of<T::overlap, set_overlap, expect<any_word, overlap_words>>,
                          option_of<T::missed, set_missed, expect<any_word, missed_words>>,
                          option_of<T::jitter, set_jitter, elapsed>> {};
struct hook         : sor<option_of<T::on_failure, set_on_failure, whole_action>, option_of<T::on_success, set_on_success, whole_action>> {};
struct options      : seq<star<opt<is<T::comma>>, option>, star<opt<is<T::comma>>, hook>> {};
struct job_action   : act<end_action, act<set_step, whole_action>, options> {};

struct name         : act<read_name, is<T::label>> {};
struct job_head     : with_state<job_schedule, schedule> {};
struct job_end      : sor<seq<is<T::do_>, job_action>, expect<at<is<T::end>>, "a clause or 'do'">> {};
struct job          : with_state<begin_job, act<end_job, opt<act<set_job_name, name>>, job_head, job_end>> {};

struct word         : act<read_label, any_word> {};
struct parameter    : act<read_parameter, sor<seq<label, expect<argument, "a string, a number or a duration">>, word>> {};
struct parameters   : seq<expect<is<T::open>, "'[' and the function's params">, star<parameter, opt<is<T::comma>>>, expect<is<T::close>, "a param or ']'">> {};
struct open_word    : opt<cue<Cue::open>> {};
struct function     : act<define_function, at<is<T::label>, open_word, is<T::func, T::does>>, name, open_word, sor<seq<is<T::func>, parameters>, is<T::does>>,
                          expect<step_block, "'[' and the function's steps">> {};
struct named_set    : act<define_set, at<is<T::label>, is<T::open>, star<flagged<Token::bracketed, 0>>, is<T::close>, is<T::end>>, name, block> {};
struct zone_line    : act<define_zone, is<T::zone>, named_zone, at<is<T::end>>> {};
struct env_line     : act<define_env, is<T::env>, expect<word, "the name of a variable">, expect<is<T::string>, "its value in quotes">> {};
// A set may be named `defaults` or `env-file`, and so begin a job or a phrase.
struct no_do        : at<star<not_at<is<T::do_>>, is<>>, is<T::end>> {};
struct file_line    : act<define_env_file, sor<seq<at<is<T::env>, any_word, is<T::path>>, is<T::env>, word, act<read_path, is<T::path>>>,
                                               seq<cue<Cue::env_file>, no_do, expect<act<read_path, is<T::path, T::string>>, "a path, as in 'env-file %.env'">>>,
                          opt<keep<cue<Cue::optional>>>> {};
struct no_env       : act<end_env, at<is<T::env>, cue<Cue::none>, is<T::end>>, is<T::env>, cue<Cue::none>> {};
struct user_name    : act<read_given_name, not_at<is<T::end>>, is<>, star<not_at<is<T::end>>, flagged<Token::glued, 0>>> {};
struct user_line    : seq<at<cue<Cue::user>, no_do>, cue<Cue::user>, expect<act<define_user, user_name>, "the name of a user">> {};
struct defaults     : act<define_defaults, at<cue<Cue::defaults>, no_do>,
                          with_state<begin_job, act<begin_defaults, cue<Cue::defaults>>, sor<cue<Cue::none>, options>>> {};
struct pool_line    : act<define_pool, at<cue<Cue::pool>, no_do>, cue<Cue::pool>, not_at<is<T::at, T::on, T::not_>>,
                          expect<sor<word, label>, "a name and a size, as in 'pool db 2'">, expect<keep<is<T::number>>, "its size, as in 'pool db 2'">> {};
struct folder_line  : act<define_folder, is<T::folder>, expect<is<T::string>, "a path in quotes">> {};
struct statement    : seq<sor<zone_line, file_line, no_env, user_line, defaults, env_line, folder_line, pool_line, function, named_set, job>, expect<is<T::end>, "the end of the line">> {};

struct whole_moment  : seq<expect<full_moment, "a date, a time or 'now'">, expect<is<T::end>, "the end of the moment">> {};
struct whole_elapsed : seq<elapsed, expect<is<T::end>, "the end of the duration">> {};
struct crontab_times : seq<sor<lone_cron, with_state<begin_rule, act<finish_rule, sor<bare_cron, startup>>>>, is<T::end>> {};

}  // namespace rules
// clang-format on
}  // namespace sched::grammar
