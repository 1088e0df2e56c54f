#include "lexer/lookalikes.hpp"

#include <array>

namespace sched::grammar {
namespace {

struct Lookalike {
  std::string_view character;
  std::string_view name;
  std::string_view hint;
};

constexpr std::string_view straighten = "strings take straight quotes: \"like this\"";
constexpr std::string_view respace = "type a plain space in its place";
constexpr std::string_view take_out = "delete it";
constexpr std::string_view rebreak = "type a plain line break in its place";

constexpr auto lookalikes = std::to_array<Lookalike>({
    {"“", "the curly quote '“'", straighten},
    {"”", "the curly quote '”'", straighten},
    {"„", "the curly quote '„'", straighten},
    {"‘", "the curly quote '‘'", straighten},
    {"’", "the curly quote '’'", straighten},
    {"«", "the curly quote '«'", straighten},
    {"»", "the curly quote '»'", straighten},
    {"\u00a0", "a no-break space (U+00A0)", respace},
    {"\u202f", "a no-break space (U+202F)", respace},
    {"\x1a", "an end-of-file mark (Ctrl-Z)", take_out},
    {"\x1b", "an escape code for a terminal", take_out},
    {"\u00ad", "a soft hyphen (U+00AD)", take_out},
    {"\u200b", "a zero-width space (U+200B)", take_out},
    {"\u200e", "a direction mark (U+200E)", take_out},
    {"\u200f", "a direction mark (U+200F)", take_out},
    {"\u2060", "a word joiner (U+2060)", take_out},
    {"\xc2\x85", "a next-line mark (U+0085)", rebreak},
    {"\u2028", "a line separator (U+2028)", rebreak},
    {"\u2029", "a paragraph separator (U+2029)", rebreak},
});

}  // namespace

std::optional<Diagnostic> find_lookalike(std::string_view text, std::uint32_t begin) {
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    if (text[at] >= ' ' && text[at] <= '~') continue;
    for (const auto& [character, name, hint] : lookalikes) {
      if (!text.substr(at).starts_with(character)) continue;
      const Span span{begin + at, begin + at + static_cast<std::uint32_t>(character.size())};
      return Diagnostic{span, std::string{name}, std::string{hint}};
    }
  }
  return std::nullopt;
}

}  // namespace sched::grammar
