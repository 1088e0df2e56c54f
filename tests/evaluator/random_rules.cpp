#include "random_rules.hpp"

#include <rapidcheck.h>

#include <initializer_list>

namespace sched::test {

int any_number(int least, int most) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1)); }

namespace {

template <class T>
T one_of(std::initializer_list<T> values) {
  return values.begin()[any_number(0, static_cast<int>(values.size()) - 1)];
}

bool one_in(int count) { return any_number(1, count) == count; }
unsigned any_unsigned(int least, int most) { return static_cast<unsigned>(any_number(least, most)); }
std::chrono::weekday any_weekday() { return std::chrono::weekday{any_unsigned(0, 6)}; }
std::chrono::month any_month() { return std::chrono::month{any_unsigned(1, 12)}; }
int any_rank() { return one_of({1, 2, 3, 5, -1, -2, -5}); }

Duration any_time() {
  return std::chrono::hours{one_of({0, 1, 2, 2, 3, 9, 12, 17, 22, 23})} +
         std::chrono::minutes{one_of({0, 0, 10, 30, 45})};
}

ast::CalendarDate calendar_date(Instant at, bool with_year) {
  const std::chrono::year_month_day date{std::chrono::floor<std::chrono::days>(at)};
  return {with_year ? std::optional{date.year()} : std::nullopt, date.month(), date.day()};
}

class RuleMaker {
 public:
  RuleMaker(Pace pace, Instant start) : calendar_(pace == Pace::calendar), start_(start) {}

  ast::Rule rule() const {
    ast::Rule rule;
    if (one_in(5)) {
      rule.head = cron();
    } else {
      rule.head = calendar_ ? ast::Every{step()} : ast::Every{period()};
      if (!one_in(4)) rule.allowed.push_back(block(true));
      if (one_in(6)) rule.allowed.push_back(block(false));
      for (int count = calendar_ ? any_number(0, 2) : 0; count > 0; --count) rule.at.push_back({any_time()});
    }
    for (int count = one_of({0, 1, 1, 2}); count > 0; --count) rule.forbidden.push_back(block(true));
    if (calendar_ && !rule.forbidden.empty() && std::holds_alternative<ast::Every>(rule.head) && one_in(2)) {
      rule.otherwise = {one_of({ast::Else::next, ast::Else::previous})};
    }
    if (one_in(2)) {
      rule.from.emplace();
      if (one_in(2)) rule.from->date = calendar_date(near(), true);
      if (one_in(2)) rule.from->time = any_time();
    }
    if (one_in(6)) rule.until = ast::Moment{calendar_date(near(), true)};
    if (one_in(6)) {
      rule.lasting = ast::Length{.days = std::chrono::days{calendar_ ? any_number(1, 200) : any_number(0, 4)},
                                 .elapsed = std::chrono::hours{calendar_ ? 0 : any_number(1, 30)}};
    }
    if (one_in(5)) rule.times = ast::Clause<std::uint32_t>{any_unsigned(1, 40)};
    return rule;
  }

  /// Makes `rule` use the forms of business calendars.
  void add_business(ast::Rule& rule) const {
    auto* every = std::get_if<ast::Every>(&rule.head);
    auto* step = every != nullptr ? std::get_if<ast::CalendarStep>(&every->period) : nullptr;
    if (step != nullptr && one_in(4)) {
      *step = {one_of({1, 2, 5, 30})};
      every->business = true;
      rule.allowed.clear();
    } else if (every != nullptr && one_in(2)) {
      if (step != nullptr && step->unit != ast::CalendarUnit::day) step->count = 1;
      if (rule.allowed.empty() || one_in(2)) rule.allowed = {ast::Set{}};
      rule.allowed[0].items.push_back(business_item());
    }
    if (one_in(2)) rule.forbidden.push_back({{date(), date(), one_in(2) ? business_item() : date()}});
    for (auto* sets : {&rule.allowed, &rule.forbidden}) {
      if (!sets->empty() && one_in(3)) sets->back() = {{{ast::Difference{sets->back(), {{plain_day(), date()}}}}}};
    }
    if (step == nullptr || one_in(2)) return;
    rule.otherwise = {
        one_of({ast::Else::next, ast::Else::previous}), {}, rule.forbidden.empty() || !one_in(4), one_in(2)};
  }

 private:
  ast::Item plain_day() const {
    ast::Item item = day();
    return std::holds_alternative<ast::BusinessDay>(item.value) ? date() : item;
  }

  ast::Item business_item() const {
    if (one_in(8)) return {ast::Weekdays{std::chrono::Monday, std::chrono::Friday, true}};
    if (one_in(8)) return {ast::IsoWeeks{any_number(1, 2), ast::last_iso_week, 2}};
    if (one_in(8)) return {ast::IsoWeeks{one_of({1, 20, 51, 53}), one_of({1, 2, 30, 53})}};
    const auto unit = static_cast<ast::DayOffset::Unit>(one_of({0, 1, 1, 2, 3}));
    const int count = unit == ast::DayOffset::Unit::named_weekday ? any_number(1, 5) : one_of({1, 1, 2, 3, 12, 40});
    return {ast::Shifted{{one_in(2) ? count : -count, unit, any_weekday()}, {{plain_day()}}}};
  }

  Instant near() const { return start_ + std::chrono::days{calendar_ ? any_number(-60, 120) : any_number(-3, 5)}; }

  static Duration period() {
    return std::chrono::minutes{one_of({15, 20, 30, 37, 45, 50, 60, 90, 120, 300, 360, 1440, 2160})};
  }

  static ast::CalendarStep step() {
    return {one_of({1, 1, 2, 3, 5, 10}), static_cast<ast::CalendarUnit>(one_of({0, 0, 1, 1, 2, 2, 3}))};
  }

  ast::Item date() const {
    const auto weekend = static_cast<ast::WeekendRule>(any_number(0, 2));
    const Instant at = near();
    switch (any_number(0, 4)) {
      case 0:
        return {
            ast::DateRange{calendar_date(at, false), calendar_date(at + std::chrono::days{any_number(0, 9)}, false)}};
      case 1:
        return {ast::SingleDate{ast::RankedDate{any_rank(), any_weekday(), calendar_date(at, false).month}, weekend}};
      case 2:
        return {ast::SingleDate{ast::Easter{one_of({0, -2, 1, 39, -47, -100, 270})}, weekend}};
      case 3:
        return {ast::SingleDate{calendar_date(at, one_in(2)), weekend}};
      default:
        return {ast::SingleDate{one_of<ast::CalendarDate>({{{}, std::chrono::January, std::chrono::day{1}},
                                                           {{}, std::chrono::February, std::chrono::day{29}},
                                                           {{}, std::chrono::December, std::chrono::day{31}}}),
                                weekend}};
    }
  }

  ast::Item day() const {
    const int day = one_of({1, 2, 13, 15, 28, 29, 30, 31, -1, -2});
    switch (any_number(0, 9)) {
      case 0:
        return {ast::MonthDays{day, day}};
      case 1:
        return {ast::MonthDays{any_number(1, 28), one_of({7, 20, 31, -1})}};
      case 2:
        return one_in(2) ? ast::Item{ast::NearestWeekday{day}} : ast::Item{ast::BusinessDay{any_rank(), !one_in(3)}};
      case 3:
        return {ast::RankedWeekday{any_rank(), any_weekday()}};
      case 4:
        return {ast::Months{any_month(), any_month()}};
      case 5:
      case 6:
        return date();
      default:
        return {ast::Weekdays{any_weekday(), any_weekday()}};
    }
  }

  static ast::Item time() {
    return one_in(5) ? ast::Item{ast::Time{any_time()}}
                     : ast::Item{ast::Window{any_time(), one_in(10) ? std::chrono::hours{24} : any_time()}};
  }

  /// Times stand either in the block or in its groups.
  ast::Set block(bool timed, bool is_group = false) const {
    ast::Set set;
    const bool own_times = timed && one_in(2);
    for (int count = any_number(own_times ? 0 : 1, 2); count > 0; --count) {
      set.items.push_back(!is_group && one_in(4) ? ast::Item{block(timed && !own_times, true)} : day());
    }
    if (timed && !own_times && !is_group && one_in(3)) {
      if (one_in(2)) set.items.clear();
      set.items.push_back({ast::WeeklyWindow{any_weekday(), any_time(), any_weekday(),
                                             one_in(10) ? std::chrono::hours{24} : any_time()}});
    }
    for (int count = own_times ? any_number(1, 2) : 0; count > 0; --count) set.items.push_back(time());
    return set;
  }

  static ast::CronField field(int first, int last, std::initializer_list<int> steps) {
    ast::CronField field{.starred = one_in(2)};
    const int step = one_of(steps);
    for (int value = first; field.starred && value <= last; value += step) field.values |= std::uint64_t{1} << value;
    for (int count = field.starred ? 0 : any_number(1, 3); count > 0; --count) {
      field.values |= std::uint64_t{1} << any_number(first, one_in(2) ? first + 3 : last);
    }
    return field;
  }

  ast::Cron cron() const {
    ast::Cron cron;
    if (!calendar_ && one_in(4)) cron.second = field(0, 59, {30, 45});
    cron.minute = calendar_ ? field(0, 59, {60}) : field(0, 59, {1, 15, 15, 25, 25, 30, 30});
    cron.hour = calendar_ ? field(0, 23, {12}) : field(0, 23, {1, 2, 5});
    cron.day = field(1, 31, {1, 1, 2});
    cron.month = calendar_ ? field(1, 12, {1, 1, 3}) : ast::CronField{.values = 0x1ffe, .starred = true};
    cron.weekday = field(0, 6, {1, 1, 2});
    if (!cron.day.starred && one_in(2))
      (one_in(2) ? cron.days_before_last : cron.nearest_weekdays) = 1U << one_of({0, 1, 15, 30});
    if (!cron.weekday.starred && one_in(2))
      cron.ranked_weekdays = std::uint64_t{1} << (8 * any_number(0, 5) + any_number(0, 6));
    return cron;
  }

  bool calendar_;
  Instant start_;
};

}  // namespace

std::string any_zone_name() {
  return one_of({"UTC", "America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "America/Havana", "America/Nuuk",
                 "America/Santiago", "Pacific/Chatham", "Asia/Kathmandu", "Antarctica/Troll", "Pacific/Apia"});
}

Instant any_start(const Zone& zone) {
  const std::chrono::year year{one_of({1999, 2011, 2027, 2037, 2099, 2441, 9001})};
  const Instant some = std::chrono::sys_days{year / 1 / 1} + std::chrono::days{any_number(0, 730)};
  const Instant change = zone.interval_at(some).end;
  const Instant near = change < some + std::chrono::days{366} && !one_in(3) ? change : some;
  return near - std::chrono::minutes{any_number(-90, one_of({90, 6000}))} + Duration{one_of({0, 0, 1, 30'500})};
}

ast::Rule any_rule(Pace pace, Instant start) { return RuleMaker{pace, start}.rule(); }

ast::Rule any_business_rule(Pace pace, Instant start) {
  const RuleMaker maker{pace, start};
  ast::Rule rule = maker.rule();
  maker.add_business(rule);
  return rule;
}

ast::Set any_workdays() {
  using namespace std::chrono;
  ast::Set week{
      {{one_of<ast::Weekdays>({{Monday, Friday}, {Monday, Friday}, {Sunday, Thursday}, {Tuesday, Wednesday}})}}};
  if (!one_in(4)) return week;
  const ast::DateRange closed{ast::CalendarDate{{}, December, day{24}}, ast::CalendarDate{{}, January, day{2}}};
  return {{{ast::Difference{week, {{{closed}}}}}}};
}

}  // namespace sched::test
