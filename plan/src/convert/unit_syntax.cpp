#include "convert/unit_syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "sched/ast/limits.hpp"
#include "sched/text/lines.hpp"
#include "sched/text/names.hpp"
#include "sched/text/utf8.hpp"

namespace sched::plan {
namespace {

/// The code, up to `most`, that the first `digits` characters are. 0 if they are none.
unsigned escaped_code(std::string_view text, std::size_t digits, int base, unsigned most) {
  return text.size() < digits ? 0 : number_up_to(text.substr(0, digits), most, base).value_or(0);
}

/// `text` follows a backslash. An escape that systemd does not know stays as it is.
void take_c_escape(std::string_view& text, std::string& word) {
  constexpr std::string_view letters = "abfnrtv\\\"'s";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\\"' ";
  const char kind = text.front();
  const bool wide = kind == 'u' || kind == 'U';
  const std::size_t size = kind == 'U' ? 9 : kind == 'u' ? 5 : 3;
  const unsigned most = wide ? 0x10FFFFU : 0xFFU;
  const unsigned code =
      wide || kind == 'x' ? escaped_code(text.substr(1), size - 1, 16, most) : escaped_code(text, size, 8, most);
  if (code == 0) {
    const std::size_t known = letters.find(kind);
    word += known == std::string_view::npos ? std::string{'\\', kind} : std::string{meanings[known]};
    return text.remove_prefix(1);
  }
  if (wide) {
    utf8::append(word, code);
  } else {
    word += static_cast<char>(code);
  }
  text.remove_prefix(size);
}

/// As `systemd-escape --unescape`.
std::string unescaped_name(std::string_view name) {
  std::string plain;
  while (!name.empty()) {
    const unsigned byte = name.starts_with("\\x") ? escaped_code(name.substr(2), 2, 16, 0xFF) : 0;
    plain += byte != 0 ? static_cast<char>(byte) : name.front() == '-' ? '/' : name.front();
    name.remove_prefix(byte != 0 ? 4 : 1);
  }
  return plain;
}

/// In microseconds.
double span_unit(std::string_view word) {
  constexpr double second = 1e6;
  constexpr auto units = std::to_array<std::pair<std::string_view, double>>({
      {" usec us µs μs ", 1},
      {" msec ms ", 1e3},
      {" seconds second sec s  ", second},
      {" minutes minute min m ", 60 * second},
      {" hours hour hr h ", 3600 * second},
      {" days day d ", 86'400 * second},
      {" weeks week w ", 604'800 * second},
      {" months month M ", 2'629'800 * second},
      {" years year y ", 31'557'600 * second},
  });
  const std::string spaced = fmt::format(" {} ", word);
  for (const auto& [names, size] : units) {
    if (names.find(spaced) != std::string_view::npos) return size;
  }
  throw BadValue{"this is no time span"};
}

}  // namespace

std::optional<std::string> take_unit_word(std::string_view& text, Escapes escapes) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  if (text.empty()) return std::nullopt;
  std::string word;
  char quote = 0;
  while (!text.empty() && (quote != 0 || blanks.find(text.front()) == std::string_view::npos)) {
    const char next = text.front();
    text.remove_prefix(1);
    if (next == '\\' && !text.empty() && escapes == Escapes::c) {
      take_c_escape(text, word);
    } else if (next == '\\' && escapes == Escapes::plain) {
      word += text.substr(0, 1);
      text.remove_prefix(text.empty() ? 0 : 1);
    } else if (quote == 0 ? next == '"' || next == '\'' : next == quote) {
      quote = quote == 0 ? next : '\0';
    } else {
      word += next;
    }
  }
  if (quote != 0 && escapes == Escapes::c) throw BadValue{"a quote is never closed"};
  return word;
}

std::optional<Duration> read_time_span(std::string_view text) {
  if (text == "infinity") return std::nullopt;
  double microseconds = 0;
  do {
    if (text.starts_with('+')) text.remove_prefix(1);
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
    double count = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
    if (error != std::errc{} || end != digits.data() + digits.size()) throw BadValue{"this is no time span"};
    text = trimmed(text.substr(digits.size()));
    const std::string_view unit = text.substr(0, text.find_first_of("0123456789.+ \t"));
    microseconds += count * span_unit(unit);
    text = trimmed(text.substr(unit.size()));
  } while (!text.empty());
  const std::chrono::duration<double, std::micro> span{std::round(microseconds)};
  if (span > std::chrono::days{36'500}) throw BadValue{"this is over the limit of 100 years"};
  return std::chrono::ceil<Duration>(std::chrono::round<std::chrono::microseconds>(span));
}

UnitName::UnitName(std::string_view name) {
  const std::string_view before_type = name.substr(0, name.rfind('.'));
  type = name.substr(before_type.size());
  prefix = before_type.substr(0, before_type.find('@'));
  if (prefix.size() < before_type.size()) instance = before_type.substr(prefix.size() + 1);
}

Specifiers::Specifiers(const UnitName& name, const std::filesystem::path& file, const Account* manager) {
  const std::string instance = name.instance.value_or("");
  const std::string last = name.prefix.substr(name.prefix.rfind('-') + 1);
  const std::string path = unescaped_name(name.instance.value_or(name.prefix));
  const std::string host = host_name();
  // clang-format off
  values_ = {{'%', "%"}, {'n', name.whole()}, {'N', name.stem()}, {'p', name.prefix}, {'P', unescaped_name(name.prefix)},
             {'i', instance}, {'I', unescaped_name(instance)}, {'j', last}, {'J', unescaped_name(last)},
             {'f', path == "/" ? path : '/' + path}, {'y', file.string()}, {'Y', file.parent_path().string()},
             {'H', host}, {'l', host.substr(0, host.find('.'))}, {'T', "/tmp"}, {'V', "/var/tmp"}};
  if (manager == nullptr) {
    values_.insert({{'u', "root"}, {'U', "0"}, {'g', "root"}, {'G', "0"}, {'h', "/root"}, {'s', "/bin/sh"},
                    {'t', "/run"}, {'S', "/var/lib"}, {'C', "/var/cache"}, {'L', "/var/log"}, {'E', "/etc"}});
  } else {
    const std::string home = manager->home;
    values_.insert({{'u', manager->name}, {'U', std::to_string(manager->user)}, {'G', std::to_string(manager->group)},
                    {'h', home}, {'t', fmt::format("/run/user/{}", manager->user)}, {'C', home + "/.cache"},
                    {'E', home + "/.config"}});
  }
  // clang-format on
}

std::string Specifiers::expand(std::string_view text) {
  std::string expanded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = text[at] == '%' && at + 1 < text.size() ? text[at + 1] : ' ';
    if (const auto known = values_.find(next); known != values_.end()) {
      expanded += known->second;
      added_ += known->second.size();
      if (added_ > limits::unit_bytes) throw BadValue{"its specifiers come to more than the limit of 1 MiB"};
      ++at;
    } else if (is_ascii_alnum(next)) {
      throw BadValue{fmt::format("sched has no value for the specifier %{}", next)};
    } else {
      expanded += text[at];
    }
  }
  return expanded;
}

}  // namespace sched::plan
