#include "cron_rules.hpp"
#include "statement_rules.hpp"
#include "support/catch.hpp"
#include "token_rules.hpp"

namespace sched::grammar {
namespace {

template <class Rule>
constexpr Symbols opens = predicting::opening_of<Rule>().either();

/// The texts that `Rule` reads differently with prediction and without.
template <class Rule>
std::vector<std::string> mispredicted() {
  std::vector<std::string> wrong;
  for (const char* rest : {"", "*", " 1 2 3 4", "/5,L-2", ".m.", ":30 x", "-Dec-2027", "\xa0*", "\x80\x93*", "\n"}) {
    for (int byte = 0; byte < 256; ++byte) {
      for (const char* before : {"", "1", "a", "1 * "}) {
        const std::string text = before + (static_cast<char>(byte) + std::string{rest});
        TextInput predicted{text};
        TextInput plain{text};
        const bool matched = tao::pegtl::parse<Rule>(plain);
        if (run_grammar<Rule>(predicted) != matched || predicted.size() != plain.size()) wrong.push_back(text);
      }
    }
  }
  return wrong;
}

}  // namespace

TEST_CASE("a rule's opening reaches past what is optional, and through look-aheads") {
  CHECK(opens<rules::startup> == Symbols::of(Tok::at, Tok::on, Tok::startup));
  CHECK(opens<rules::checked_date> == Symbols::of(Tok::weekday));
  CHECK(opens<rules::years> == Symbols::of(Tok::number));
  CHECK(opens<rules::block> == Symbols::of(Tok::open));
  CHECK(opens<token_rules::quoted_cron> == Symbols::of('c', 'C'));
}

TEST_CASE("a rule that may refuse the text, or match nothing, is always tried") {
  CHECK(opens<rules::direction> == Symbols::all());
  CHECK(opens<rules::more> == Symbols::all());
}

TEST_CASE("prediction changes nothing that a rule reads") {
  using tao::pegtl::sor;
  CHECK(mispredicted<sor<token_rules::lettered, token_rules::numeric, token_rules::sign, characters::gaps>>().empty());
  CHECK(mispredicted<sor<cron_rules::terms, cron_rules::likeness, cron_rules::fields>>().empty());
}

}  // namespace sched::grammar
