#include "commented_out.hpp"

#include "indent.hpp"
#include "parser/parser.hpp"

namespace sched::grammar {
namespace {

using CommentSigns = tao::pegtl::plus<tao::pegtl::one<';', '#'>>;

bool begins_defaults(const Lexer& lexer) { return !lexer.tokens.empty() && lexer.tokens[0].is(Cue::defaults); }

class CommentReader {
 public:
  CommentReader(const Lexer& above, Lexer& probe) : above_(above), probe_(probe) {}

  /// Whether the words of a comment, at `offset`, make a statement, alone or with the next lines.
  bool begins_statement(std::size_t offset, std::size_t indent) {
    constexpr int most_lines = 8;
    probe_.begin_statement();
    offset = probe_.read_line(offset);
    if (probe_.tokens.empty() || is_remark()) return false;
    for (int lines = 1; !is_whole_statement(); ++lines) {
      TextInput in{above_.text.substr(offset)};
      const auto own = indent_of(in.rest());
      if (lines == most_lines || (own && *own <= indent)) return false;
      skip_indent(in);
      if (!own) run_grammar<CommentSigns>(in);
      offset = probe_.read_line(above_.text.size() - in.size());
    }
    return true;
  }

 private:
  /// Whether the comment in the probe is better taken for prose, or for a clause of the statement above. Any
  /// word may name a set or a function, so `failures do happen` would parse.
  [[nodiscard]] bool is_remark() const {
    if (probe_.in_definition || begins_defaults(probe_)) return false;
    const bool named = probe_.tokens[0].kind == Tok::label;
    if (named && (probe_.in_action || probe_.tokens.size() == 1)) return false;
    const Tok lead = probe_.tokens[named ? 1 : 0].kind;
    if (!above_.in_action && !begins_defaults(above_))
      return !named || (lead != Tok::every && lead != Tok::adverb && lead != Tok::cron_field);
    return lead == Tok::do_ || (lead == Tok::name && (!probe_.in_action || probe_.tokens.back().kind == Tok::name));
  }

  /// Whether the probe holds a job with its action, a function, a set or `defaults`.
  bool is_whole_statement() {
    if (probe_.fault || probe_.in_brackets()) return false;
    if (!probe_.in_action && !probe_.in_definition && !begins_defaults(probe_)) return false;
    try {
      Lexer whole = probe_;
      whole.end_statement();
      ast::Statement statement;
      read_statement(whole, statement);
      const auto* job = std::get_if<ast::Job>(&statement);
      return !job || job->action;
    } catch (const Refusal&) {
      return false;
    }
  }

  const Lexer& above_;
  Lexer& probe_;
};

}  // namespace

void check_comments(Lexer& above, Lexer& probe, std::size_t offset, std::size_t line, std::size_t indent) {
  CommentReader comments{above, probe};
  for (TextInput in{above.text.substr(offset, line - offset)}; !in.empty() && !above.fault;) {
    if (skip_indent(in) <= indent && run_grammar<CommentSigns>(in) &&
        comments.begins_statement(line - in.size(), indent)) {
      TextInput rest{above.text.substr(line)};
      skip_indent(rest);
      above.note_fault(above.span_of(rest.rest().substr(0, 1)),
                       "this line may belong to the statement that is commented out above it",
                       "comment it out too; or, if it goes on with the statement before, indent that comment");
    }
    if (!run_grammar<token_rules::idle_line>(in)) return;
  }
}

}  // namespace sched::grammar
