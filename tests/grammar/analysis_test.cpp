#include <tao/pegtl/contrib/analyze.hpp>

#include "foreign/cron_field_rules.hpp"
#include "foreign/dialect_rules.hpp"
#include "foreign/series_rules.hpp"
#include "lexer/token_rules.hpp"
#include "statement/statements.hpp"
#include "support/catch.hpp"

namespace sched::grammar {
namespace {

template <class Rule>
constexpr Kinds opens = opening_of<Rule>.either();

TEST_CASE("no grammar can loop without consuming input") {
  using tao::pegtl::analyze;
  CHECK(analyze<token_rules::line>() == 0);
  CHECK(analyze<cron_rules::terms>() == 0);
  CHECK(analyze<tao::pegtl::sor<dialect_rules::lines, dialect_rules::words, dialect_rules::duration>>() == 0);
  CHECK(analyze<series_rules::content>() == 0);
  CHECK(analyze<rules::sor<rules::statement, rules::whole_moment, rules::whole_elapsed, rules::crontab_times>>() == 0);
}

TEST_CASE("a rule's opening reaches past what is optional, and through look-aheads") {
  CHECK(opens<rules::startup> == Kinds::of(Tok::at, Tok::on, Tok::startup));
  CHECK(opens<rules::checked_date> == Kinds::of(Tok::weekday));
  CHECK(opens<rules::years> == Kinds::of(Tok::number));
  CHECK(opens<rules::block> == Kinds::of(Tok::open));
}

TEST_CASE("a rule that may refuse the text, or match nothing, is always tried") {
  CHECK(opens<rules::elapsed> == Kinds::all());
  CHECK(opens<rules::shorter> == Kinds::all());
}

}  // namespace
}  // namespace sched::grammar
