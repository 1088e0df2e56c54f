// A calendar event of systemd.time(7), lowered to cron's fields.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "character_rules.hpp"
#include "foreign/foreign.hpp"
#include "sched/ast/limits.hpp"
#include "sched/text/names.hpp"
#include "sched/text/suggestion.hpp"

namespace sched::grammar {
namespace oncalendar_rules {
namespace {
using namespace characters;

/// Every number is held in millionths, as systemd holds seconds.
constexpr std::int64_t whole = 1'000'000;
constexpr std::size_t most_components = 240;

constexpr FieldShape event_years{FieldKind::year, "year", limits::first_year, ast::last_foreign_year};
constexpr FieldShape days_from_end{FieldKind::day, "day from the month's end", 1, 28};

constexpr std::array<std::pair<std::string_view, std::string_view>, 13> event_shorthands{{
    {"minutely", "*:*"},
    {"hourly", "*:0"},
    {"daily", "0:0"},
    {"weekly", "Mon"},
    {"monthly", "*-1"},
    {"quarterly", "1/3-1"},
    {"semiannually", "1,7-1"},
    {"semi-annually", "1,7-1"},
    {"biannually", "1,7-1"},
    {"bi-annually", "1,7-1"},
    {"yearly", "1-1"},
    {"annually", "1-1"},
    {"anually", "1-1"},
}};

/// Its public functions are the actions of `event`.
class EventReader {
 public:
  explicit EventReader(const Excerpt& source) : source_(source) { spans_.fill(source.span()); }

  void read(std::string_view text);

  bool expand(std::string_view word) {
    const auto is_it = [word](const auto& known) { return same_name(known.first, word); };
    const auto* found = std::ranges::find_if(event_shorthands, is_it);
    if (found == event_shorthands.end()) return false;
    const Excerpt outer = std::exchange(source_, {found->second});
    read(found->second);
    source_ = outer;
    spans_.fill(source_.span_of(word));
    return true;
  }

  void first_weekday(std::string_view word) { values().push_back((weekday_ = weekday_named(word)) % 7); }
  void last_weekday(std::string_view word) {
    const int last = weekday_named(word);
    if (last < weekday_) {
      refuse(source_.span_of(word), "a range of weekdays cannot pass Sunday in OnCalendar",
             "write two, as in 'Fri..Sun,Mon'");
    }
    for (int day = weekday_; day <= last; ++day) values().push_back(day % 7);
  }

  template <FieldKind Which>
  void open(std::string_view /*nothing*/) {
    field_ = Which;
    components_ = 0;
    values().clear();
  }
  void close(std::string_view text) {
    spans_.at(static_cast<std::size_t>(field_)) = source_.span_of(text);
    sort_distinct(values());
  }
  void count_from_end(std::string_view /*tilde*/) { from_end_ = true; }
  void set_start(std::string_view text) { start_ = value_of(text); }
  void set_stop(std::string_view text) { stop_ = value_of(text); }
  void set_repeat(std::string_view text) { repeat_ = number_of(text); }

  void add_component(std::string_view text) {
    if (++components_ > most_components) fail(text, fmt::format("at most {} values", most_components));
    const std::int64_t step = repeat_.value_or(whole);
    if (step < limits::shortest_period.count() * 1000)
      fail(text, field_ == FieldKind::second ? "a repetition of 0.01 or more" : "a repetition of 1 or more");
    const auto [first, last] = ends_of(text, step);
    for (std::int64_t value = first; value <= last; value += step)
      values().push_back(static_cast<int>(value / (field_ == FieldKind::second ? 1000 : whole)));
    stop_ = repeat_ = std::nullopt;
  }

  void set_epoch(std::string_view text) {
    using namespace std::chrono;
    const sys_seconds at{seconds{leading_number(text.substr(1))}};
    if (at >= sys_days{std::chrono::year{ast::last_foreign_year + 1} / 1 / 1})
      refuse(source_.span_of(text), fmt::format("{} is after the year {}", shown(text), ast::last_foreign_year));
    const sys_days midnight = floor<std::chrono::days>(at);
    const year_month_day day{midnight};
    const auto second = static_cast<int>((at - midnight).count());
    values_ = {{{second % 60 * 1000},
                {second / 60 % 60},
                {second / 3600},
                {static_cast<int>(unsigned{day.day()})},
                {static_cast<int>(unsigned{day.month()})},
                {},
                {int{day.year()}}}};
    zone_ = {"UTC", source_.span_of(text)};
  }

  void set_zone(std::string_view name) {
    if (zone_ && !same_name(name, "UTC")) refuse(source_.span_of(name), "a count of seconds since 1970 takes no zone");
    zone_ = {same_name(name, "UTC") ? "UTC" : std::string{name}, source_.span_of(name)};
  }

  void expected(std::string_view what, std::string_view place) const {
    std::string_view next = source_.text.substr(static_cast<std::size_t>(place.data() - source_.text.data()));
    next = next.substr(0, next.find(' ', 1));
    refuse(source_.span_of(next),
           fmt::format("expected {} in OnCalendar, found {}", what, next.empty() ? "the end" : shown(next)),
           next.starts_with('/') ? "a repetition follows a number, as in '*:0/15'"
                                 : "its form is 'Mon..Fri 2027-*-01 09:30:00 Europe/Paris', and each part is optional");
  }

  void lower(ast::Rule& rule) {
    ast::Foreign& foreign = rule.foreign.emplace();
    std::vector<int>& seconds = values_[0];
    if (std::ranges::any_of(seconds, [](int value) { return value % 1000 != 0; })) {
      constexpr auto shortest = limits::shortest_period.count();
      if (std::ranges::adjacent_find(seconds, [](int one, int next) { return next - one < shortest; }) != seconds.end())
        refuse(spans_[0], fmt::format("these seconds are closer than the shortest period, {} ms", shortest));
      foreign.milliseconds = ast::Progressions{seconds};
      if (foreign.milliseconds.runs.size() > most_components)
        refuse(spans_[0], fmt::format("these seconds are over the limit of {} even runs", most_components));
    }
    for (int& value : seconds) value /= 1000;

    ast::Cron& cron = rule.head.emplace<ast::Cron>();
    for (std::size_t at = 0; at < ast::cron_fields.size(); ++at) {
      const std::uint64_t every = (std::uint64_t{2} << field_shapes.at(at).high) - (1U << field_shapes.at(at).low);
      const std::uint64_t bits = values_.at(at).empty() ? every : ast::bits_of(values_.at(at));
      cron.*ast::cron_fields.at(at) = {.values = bits, .starred = bits == every};
      (cron.*ast::cron_fields.at(at)).place(spans_.at(at));
    }
    if (from_end_ && !cron.day.starred)
      cron.days_before_last = static_cast<std::uint32_t>(std::exchange(cron.day.values, 0) >> 1U);
    // With a star, a day must match both fields.
    cron.weekday.starred = true;
    cron.years = ast::year_ranges(values_.back());

    foreign.home = ast::Notation::systemd;
    foreign.passes = ast::Passes::first;
    foreign.zone = zone_ ? zone_->value : "";
    foreign.text = fmt::format("oncalendar \"{}{}{}\"", ast::print_oncalendar(cron, foreign.milliseconds),
                               zone_ ? " " : "", foreign.zone);
    rule.zone = std::move(zone_);
  }

 private:
  [[nodiscard]] std::vector<int>& values() { return values_.at(static_cast<std::size_t>(field_)); }
  [[nodiscard]] bool counts_back() const { return from_end_ && field_ == FieldKind::day; }
  [[nodiscard]] const FieldShape& bounds() const {
    if (field_ == FieldKind::year) return event_years;
    return counts_back() ? days_from_end : field_shapes.at(static_cast<std::size_t>(field_));
  }

  [[noreturn]] void fail(std::string_view text, std::string_view wanted) const {
    refuse(source_.span_of(text),
           fmt::format("expected {} for OnCalendar's {}, found {}", wanted, bounds().name, shown(text)));
  }

  /// From 1 for Monday.
  [[nodiscard]] int weekday_named(std::string_view word) const {
    constexpr std::array<std::string_view, 7> names{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                    "Friday", "Saturday", "Sunday"};
    for (int day = 0; day < 7; ++day) {
      if (same_name(word, names.at(day)) || same_name(word, names.at(day).substr(0, 3))) return day + 1;
    }
    std::vector<std::string_view> known{names.begin(), names.end()};
    for (const auto& one : event_shorthands) known.push_back(one.first);
    refuse(source_.span_of(word),
           fmt::format("expected a weekday or a word such as 'daily' in OnCalendar, found {}", shown(word)),
           did_you_mean(word, known));
  }

  [[nodiscard]] std::int64_t number_of(std::string_view text) const {
    std::string_view rest = text;
    const std::int64_t value = std::min(take_number(rest), whole) * whole;
    if (rest.empty()) return value;
    if (field_ != FieldKind::second) fail(text, "a whole number");
    std::string decimals{rest.substr(1, 7)};
    decimals.resize(7, '0');
    return value + (leading_number(decimals) + 5) / 10;
  }

  [[nodiscard]] std::int64_t value_of(std::string_view text) const {
    const std::int64_t value = number_of(text);
    if (field_ != FieldKind::year || value >= 100 * whole) return value;
    return value + (value < 70 * whole ? 2000 : 1900) * whole;
  }

  /// The least and the greatest value of the component that has just been read.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> ends_of(std::string_view text, std::int64_t step) const {
    const std::int64_t low = bounds().low * whole;
    const std::int64_t high = (bounds().high + 1) * whole - 1;
    if (stop_ && *stop_ < start_) fail(text, "the lower end first");
    const std::int64_t last = stop_ ? *stop_ - (*stop_ - start_) % step : start_;
    if (start_ < low || last > high) fail(text, fmt::format("a number from {} to {}", bounds().low, bounds().high));
    if (field_ == FieldKind::second && stop_ && !repeat_ && last == start_) fail(text, "a range of a second or more");
    if (stop_ || !repeat_) return {start_, last};
    if (counts_back() ? start_ - step < low : start_ + step > high) fail(text, "a repetition that can occur");
    return counts_back() ? std::pair{low + (start_ - low) % step, start_} : std::pair{start_, high};
  }

  Excerpt source_;
  /// By FieldKind; empty for `*`. Seconds are in milliseconds.
  std::array<std::vector<int>, 7> values_{{{0}, {0}, {0}}};
  std::array<Span, 7> spans_;
  bool from_end_ = false;
  std::optional<ast::Clause<std::string>> zone_;

  // The part that is being read.
  int weekday_ = 0;
  FieldKind field_ = FieldKind::second;
  std::size_t components_ = 0;
  std::int64_t start_ = 0;
  std::optional<std::int64_t> stop_;
  std::optional<std::int64_t> repeat_;
};

// clang-format off
template <class Rule, StaticText What> using expect = sor<Rule, missing<What>>;
template <class Rule> using figure = expect<Rule, "a number">;
template <class Rule> using parting = expect<Rule, "a space or the end">;

struct number    : seq<digits, opt<one<'.'>, digits>> {};
struct component : act<&EventReader::add_component, act<&EventReader::set_start, number>, opt<two<'.'>, figure<act<&EventReader::set_stop, number>>>,
                       opt<one<'/'>, figure<act<&EventReader::set_repeat, number>>>> {};
struct chain     : act<&EventReader::close, sor<one<'*'>, seq<component, star<one<','>, figure<component>>>>> {};
template <FieldKind Which> struct field : seq<act<&EventReader::open<Which>>, figure<chain>> {};

struct spaces    : plus<one<' '>> {};
struct part_end  : parting<sor<spaces, eof>> {};
struct figures   : plus<sor<digit, one<'*', '.', ',', '/'>>> {};
struct day_mark  : sor<one<'-'>, act<&EventReader::count_from_end, one<'~'>>> {};
struct year      : seq<at<figures, one<'-'>, figures, day_mark>, field<FieldKind::year>, parting<one<'-'>>> {};
struct date      : seq<at<figures, day_mark>, opt<year>, field<FieldKind::month>, parting<day_mark>, field<FieldKind::day>> {};
struct clock     : seq<at<figures>, field<FieldKind::hour>, expect<one<':'>, "':' and the minute">, field<FieldKind::minute>, opt<one<':'>, field<FieldKind::second>>> {};
struct epoch     : act<&EventReader::set_epoch, one<'@'>, digits> {};

struct days      : seq<act<&EventReader::first_weekday, letters>, opt<sor<two<'.'>, one<'-'>>, expect<act<&EventReader::last_weekday, letters>, "a weekday">>> {};
struct weekdays  : act<&EventReader::close, act<&EventReader::open<FieldKind::weekday>>, list<days, one<','>>, opt<one<','>>> {};
struct shorthand : act<&EventReader::expand, list<letters, one<'-'>>, at<sor<one<' '>, eof>>> {};

struct zone      : act<&EventReader::set_zone, alpha, star<not_one<' '>>> {};
struct moment    : sor<seq<epoch, part_end>, seq<date, part_end, opt<clock, part_end>>, seq<clock, part_end>> {};
struct parts     : sor<seq<shorthand, part_end>, seq<weekdays, part_end, opt<moment>>, moment> {};
struct event     : seq<opt<spaces>, expect<parts, "a weekday, a date, a time or a word such as 'daily'">, opt<zone, opt<spaces>>, expect<eof, "the end">> {};
// clang-format on

void EventReader::read(std::string_view text) { run_grammar<event>(text, *this); }

}  // namespace
}  // namespace oncalendar_rules

void read_oncalendar(const Excerpt& source, ast::Rule& rule) {
  oncalendar_rules::EventReader reader{source};
  reader.read(source.text);
  reader.lower(rule);
}

}  // namespace sched::grammar
