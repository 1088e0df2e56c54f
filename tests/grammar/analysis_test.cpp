#include <tao/pegtl/contrib/analyze.hpp>

#include "cron_rules.hpp"
#include "statement_rules.hpp"
#include "support/catch.hpp"
#include "token_rules.hpp"

TEST_CASE("no grammar can loop without consuming input") {
  using namespace sched::grammar;
  CHECK(tao::pegtl::analyze<token_rules::line>() == 0);
  CHECK(tao::pegtl::analyze<tao::pegtl::sor<cron_rules::likeness, cron_rules::fields, cron_rules::terms>>() == 0);
  CHECK(tao::pegtl::analyze<tao::pegtl::sor<rules::statement, rules::whole_moment, rules::whole_elapsed>>() == 0);
}
