// Stored state knows unnamed jobs by this hash, so its recipe never changes.
#include <utility>

#include "lexer/lexer.hpp"
#include "lexer/literals.hpp"
#include "sched/grammar/parse.hpp"
#include "sched/text/names.hpp"

namespace sched::grammar {

std::uint64_t hash_tokens(std::string_view statement) {
  Lexer lexer{statement};
  lexer.read_all(0);
  std::string words;
  Tok before = Tok::end;
  for (const Token& token : lexer.tokens) {
    const Tok kind = token.kind;
    const bool ends_short_word =
        (kind == Tok::dot || kind == Tok::dots) && (before == Tok::weekday || before == Tok::month);
    if (token.has(Token::inner) || ends_short_word) continue;
    if (std::exchange(before, kind) == Tok::cron_field && kind == Tok::cron_field) words.back() = ' ';
    const std::string_view text = lexer.text_of(token.span);
    if (kind == Tok::string && text.starts_with('{')) {
      words += '{' + unquote(text, token.span);
    } else if (kind == Tok::string || kind == Tok::path || kind == Tok::url) {
      words += text;
    } else {
      for (const char c : seed_text(kind == Tok::dash ? "-" : text)) {
        const bool gap = (kind == Tok::cron_field || kind == Tok::cron_shorthand) && (c <= ' ' || c > '~');
        if (!gap || !words.ends_with(' ')) words += gap ? ' ' : c;
      }
    }
    words += '\0';
  }
  return stable_hash(words);
}

}  // namespace sched::grammar
