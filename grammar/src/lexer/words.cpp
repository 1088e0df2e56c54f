#include "lexer/words.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "sched/text/suggestion.hpp"

namespace sched::grammar {
namespace {

constexpr std::uint8_t many = Token::plural;
constexpr std::uint8_t soft_word = Token::soft;
constexpr std::uint8_t reserved_word = Token::reserved;

/// Words parted by spaces are synonyms. Each `|` raises the value by one.
struct WordRow {
  std::string_view words;
  Tok kind;
  std::uint8_t flags = 0;
  int value = 0;
  int step = 1;
};

constexpr auto value_words = std::to_array<WordRow>({
    {"sunday sun|monday mon|tuesday tue tues|wednesday wed weds|thursday thu thur thurs|friday fri|saturday sat",
     Tok::weekday, reserved_word},
    {"sundays|mondays|tuesdays|wednesdays|thursdays|fridays|saturdays", Tok::weekday, many},
    {"january jan|february feb|march mar|april apr|may|june jun|july jul|august aug|september sep sept|october oct|"
     "november nov|december dec",
     Tok::month, reserved_word, 1},
    {"ms msec millisecond|s sec|minute mn min|hour h hr|day d|week w wk|fortnight|m|month mo|year y yr", Tok::unit, 0,
     1},
    {"milliseconds msecs|seconds secs|minutes mns mins|hours hrs|days|weeks wks|fortnights||months mos|years yrs",
     Tok::unit, many, 1},
    {"minutely|hourly|daily everyday|weekly|fortnightly||monthly|yearly annually", Tok::adverb, 0, 3},
    {"zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|"
     "eighteen|nineteen",
     Tok::number},
    {"twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety", Tok::number, 0, 20, 10},
    {"first||third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|thirteenth|fourteenth|fifteenth|"
     "sixteenth|seventeenth|eighteenth|nineteenth|twentieth",
     Tok::ordinal, 0, 1},
    {"thirtieth", Tok::ordinal, 0, 30},
    {"second", Tok::second, 0, 2},
    {"penultimate|last", Tok::last, 0, -2},
    {"final", Tok::last, 0, -1},
    {"end||start", Tok::edge, 0, -1},
    {"beginning", Tok::beginning, 0, 1},
    {"weekday", Tok::weekdays},
    {"weekdays", Tok::weekdays, many},
    {"weekend", Tok::weekend},
    {"weekends", Tok::weekend, many},
    {"workday workdays", Tok::workday, soft_word},
    {"business working", Tok::business, soft_word},
    {"nearest closest", Tok::nearest},
    {"quarterly", Tok::quarterly},
    {"quarter", Tok::quarter},
    {"half", Tok::half},
    {"biweekly bi-weekly|bimonthly bi-monthly|biannually bi-annually biyearly", Tok::doubtful},
    {"am|pm", Tok::meridiem},
    {"midnight|noon midday", Tok::noon},
    {"oclock", Tok::oclock},
    {"defaults|user|optional|none|env-file|overdue|try|notify|pool|uses|wait", Tok::name, 0,
     static_cast<int>(Cue::defaults)},
    {"morning|afternoon|evening|night", Tok::daypart, soft_word},
    {"mornings|afternoons|evenings|nights", Tok::daypart, soft_word | many},
    {"nightly", Tok::nightly},
    {"tonight", Tok::tonight},
    {"today|tomorrow", Tok::today},
    {"now", Tok::now},
    {"commencing effective|onwards onward|including|coming|skip", Tok::name, 0, 1},
    {"odd odd-numbered|even even-numbered|numbered|iso calendar|following|preceding prior|matching|"
     "et ct mt pt eastern central mountain pacific",
     Tok::name, 0, static_cast<int>(Cue::odd)},
    {"easter", Tok::easter},
    {"observed|substituted", Tok::observed, 0, 1},
});

constexpr auto clause_words = std::to_array<WordRow>({
    {"every each", Tok::every, reserved_word},
    {"other alternate alternating", Tok::other, soft_word, 2},
    {"once|twice|thrice", Tok::once, 0, 1},
    {"times occurrences occurrence runs|time", Tok::times},
    {"x", Tok::times, soft_word},
    {"per", Tok::per},
    {"at", Tok::at, reserved_word},
    {"on during", Tok::on, reserved_word},
    {"throughout within", Tok::on},
    {"of", Tok::of},
    {"in", Tok::in, reserved_word},
    {"only", Tok::only},
    {"from", Tok::from, reserved_word},
    {"starting starts since", Tok::starting},
    {"between", Tok::between, reserved_word},
    {"to", Tok::to},
    {"through thru", Tok::through},
    {"until", Tok::until, reserved_word},
    {"till til", Tok::until},
    {"ending ends", Tok::ending},
    {"before", Tok::before},
    {"after", Tok::after},
    {"past", Tok::past, soft_word},
    {"top", Tok::top, soft_word},
    {"for", Tok::for_, reserved_word},
    {"not except", Tok::not_, reserved_word},
    {"outside excluding skipping unless", Tok::not_},
    {"apart aside", Tok::apart},
    {"than", Tok::than},
    {"but", Tok::but},
    {"and or", Tok::and_, reserved_word},
    {"else", Tok::else_, reserved_word},
    {"otherwise", Tok::else_},
    {"this", Tok::this_},
    {"next", Tok::next, 0, 2},
    {"previous", Tok::previous},
    {"zone", Tok::zone, reserved_word},
    {"timezone", Tok::zone},
    {"utc gmt", Tok::zone_name},
    {"est edt cst cdt mst mdt pst pdt cet cest bst ist jst aest aedt", Tok::zone_letters},
    {"with", Tok::with, reserved_word},
    {"also", Tok::also, reserved_word},
    {"startup start-up boot reboot", Tok::startup},
    {"the", Tok::the},
    {"a an", Tok::a, soft_word, 1},
    {"single", Tok::single},
    {"up", Tok::up, soft_word},
    {"run repeat synchronized sharp|inclusive|forever", Tok::filler},
    {"do", Tok::do_, reserved_word},
    {"env", Tok::env, reserved_word},
    {"folder", Tok::folder, soft_word},
    {"open", Tok::name, 0, static_cast<int>(Cue::open)},
    {"func", Tok::func, reserved_word},
    {"does", Tok::does, reserved_word},
});

constexpr auto action_words = std::to_array<WordRow>({
    {"shell", Tok::shell, soft_word},
    {"get|post|put|delete", Tok::method, soft_word},
    {"header", Tok::header, soft_word},
    {"input", Tok::input, soft_word},
    {"timeout", Tok::timeout, reserved_word},
    {"retry", Tok::retry, reserved_word},
    {"overlap", Tok::overlap, reserved_word},
    {"missed", Tok::missed, reserved_word},
    {"jitter", Tok::jitter, reserved_word},
    {"on-failure", Tok::on_failure, reserved_word},
    {"on-success", Tok::on_success, reserved_word},
});

constexpr std::size_t word_slots = 1024;

/// An open-addressed table. Slot value 0 is empty, and the word of index 0 is what any other text gives.
struct WordTable {
  std::array<Word, 448> words{};
  std::array<std::uint16_t, word_slots> slots{};
  std::uint16_t size = 1;

  /// The slot that holds the word, or else the empty one where it would go.
  [[nodiscard]] constexpr std::size_t slot_of(std::string_view text) const {
    std::size_t slot = (folded(text.front()) * 331U + folded(text[text.size() / 2]) * 59U + folded(text.back()) * 7U +
                        text.size() * 149) %
                       word_slots;
    while (slots[slot] != 0 && !std::ranges::equal(text, words[slots[slot]].text, {}, [](char c) { return folded(c); }))
      slot = (slot + 1) % word_slots;
    return slot;
  }

  constexpr void add(const WordRow& row, WordGroup group) {
    int value = row.value;
    for (std::size_t begin = 0, end = 0; begin < row.words.size(); begin = end + 1) {
      end = std::min(row.words.find_first_of(" |", begin), row.words.size());
      if (begin > 0 && row.words[begin - 1] == '|') value += row.step;
      if (end == begin) continue;
      const bool abbreviated = begin > 0 && row.words[begin - 1] == ' ';
      words[size] = {row.words.substr(begin, end - begin),
                     row.kind,
                     static_cast<std::int8_t>(value),
                     row.flags,
                     group,
                     abbreviated};
      slots[slot_of(words[size].text)] = size;
      ++size;
    }
  }
};

constexpr WordTable word_table = [] {
  WordTable all;
  for (const WordRow& row : value_words) all.add(row, WordGroup::value);
  for (const WordRow& row : clause_words) all.add(row, WordGroup::clause);
  for (const WordRow& row : action_words) all.add(row, WordGroup::action);
  return all;
}();

}  // namespace

const Word& look_up(std::string_view text) {
  return word_table.words[text.empty() ? 0 : word_table.slots[word_table.slot_of(text)]];
}

std::string suggest_keyword(std::string_view text, bool in_action) {
  // A short word, or one with another initial, is more often a real word than a slip: `even` is not `seven`.
  if (text.size() < 4 || look_up(text).kind != Tok::name) return {};
  std::vector<std::string_view> candidates;
  for (const Word& word : word_table.words) {
    const bool fits = word.kind == Tok::with || in_action == (word.group == WordGroup::action);
    if (word.kind == Tok::name && word.value >= static_cast<int>(Cue::odd)) continue;
    if (word.text.size() > 2 && word.text[0] == folded(text[0]) && fits) candidates.push_back(word.text);
  }
  return did_you_mean(text, candidates);
}

}  // namespace sched::grammar
