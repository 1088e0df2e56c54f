#include "sched/text/names.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "sched/text/utf8.hpp"

namespace sched {
namespace {

using Code = utf8proc_int32_t;

/// Not Unicode's full case folding, which would make `maße` and `masse` one name.
Code small_letter(Code code) { return code == Code{U'ς'} ? Code{U'σ'} : utf8proc_tolower(code); }

/// Appends valid UTF-8 in its canonical decomposition (NFD), in small letters.
void append_folded(std::string& out, std::string_view text) {
  std::vector<Code> codes(2 * text.size());  // No character of n bytes has over 2n parts.
  const auto count = utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                                        codes.data(), std::ssize(codes), UTF8PROC_DECOMPOSE);
  for (const Code code : std::span{codes}.first(static_cast<std::size_t>(count))) utf8::append(out, small_letter(code));
}

/// The only letters that `seed_text` folds. Stored state depends on this list.
bool folds_in_seed(char32_t code) {
  constexpr auto ranges = std::to_array<std::pair<char32_t, char32_t>>({
      {0xC0, 0x17E},
      {0x186, 0x186},
      {0x18F, 0x190},
      {0x1A0, 0x1A4},
      {0x1AF, 0x1B0},
      {0x1CD, 0x1F0},
      {0x1F5, 0x1F5},
      {0x1F8, 0x21F},
      {0x222, 0x233},
      {0x386, 0x386},
      {0x388, 0x3CE},
      {0x3D8, 0x3EE},
      {0x400, 0x556},
      {0x1E00, 0x1EFE},
      {0x304C, 0x30F4},
  });
  return std::ranges::any_of(ranges, [code](const auto& range) { return code >= range.first && code <= range.second; });
}

/// Of those, the small letters that it does not decompose.
bool stays_whole_in_seed(Code small) { return small >= 0x476 && small <= 0x4F9 && small != 0x4E3 && small != 0x4EF; }

bool is_ascii_byte(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool is_ascii_capital(char c) { return c >= 'A' && c <= 'Z'; }

/// Orders names as their lower_case() would, with no copy while they are ASCII.
int compare_names(std::string_view a, std::string_view b) {
  const std::size_t common = std::min(a.size(), b.size());
  std::size_t i = 0;
  for (constexpr std::size_t word = 8; i + word <= common && std::memcmp(&a[i], &b[i], word) == 0;) i += word;
  while (i > 0 && !is_ascii_byte(a[i - 1])) --i;  // Not in the middle of a character.
  for (; i < common; ++i) {
    if (a[i] == b[i] && is_ascii_byte(a[i])) continue;
    if (!is_ascii_byte(a[i]) || !is_ascii_byte(b[i])) return lower_case(a.substr(i)).compare(lower_case(b.substr(i)));
    if (const int difference = small_ascii(a[i]) - small_ascii(b[i]); difference != 0) return difference;
  }
  return static_cast<int>(a.size() > common) - static_cast<int>(b.size() > common);
}

std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t word = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < bytes.size(); ++i) word |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  return word;
}

}  // namespace

std::string lower_case(std::string_view name) {
  std::string out;
  while (!name.empty()) {
    // A run of valid characters beyond ASCII is folded as a whole, since its accents may change places.
    // utf8proc takes quadratic time to sort them, so a run is cut at a length that no name has.
    const std::size_t most = std::min<std::size_t>(name.size(), 1024);
    std::size_t run = 0;
    for (std::size_t size = 0; run < most && (size = utf8::first(name.substr(run)).size) > 1;) run += size;
    if (run > 0) {
      append_folded(out, name.substr(0, run));
    } else {
      out += small_ascii(name.front());
    }
    name.remove_prefix(std::max<std::size_t>(run, 1));
  }
  return out;
}

std::string search_text(std::string_view text) {
  // Unicode does not decompose these.
  constexpr auto respelled = std::to_array<std::pair<char32_t, std::string_view>>(
      {{U'ß', "ss"}, {U'æ', "ae"}, {U'œ', "oe"}, {U'ø', "o"}, {U'ł', "l"}, {U'đ', "d"}, {U'ı', "i"}});
  const std::string folded = lower_case(text);
  std::string plain;
  for (std::string_view rest = folded; !rest.empty();) {
    const auto [code, size] = utf8::first(rest);
    const auto* letter = std::ranges::find(respelled, code, &decltype(respelled)::value_type::first);
    if (letter != respelled.end()) {
      plain += letter->second;
    } else if (utf8proc_category(static_cast<Code>(code)) != UTF8PROC_CATEGORY_MN) {
      plain += rest.substr(0, size);
    }
    rest.remove_prefix(size);
  }
  return plain;
}

std::string seed_text(std::string_view name) {
  std::string out;
  for (utf8::Character next; !name.empty(); name.remove_prefix(next.size)) {
    next = utf8::first(name);
    if (next.size == 1) {
      out += small_ascii(name.front());
    } else if (!folds_in_seed(next.code)) {
      out += name.substr(0, next.size);
    } else if (const Code small = small_letter(static_cast<Code>(next.code)); stays_whole_in_seed(small)) {
      utf8::append(out, small);
    } else {
      append_folded(out, name.substr(0, next.size));
    }
  }
  return out;
}

std::uint64_t name_seed(std::string_view name) { return stable_hash(seed_text(name)); }

bool same_name(std::string_view a, std::string_view b) { return a == b || compare_names(a, b) == 0; }

std::uint64_t hash_name(std::string_view name) {
  const bool small = std::ranges::all_of(name, [](char c) { return is_ascii_byte(c) && !is_ascii_capital(c); });
  return small ? stable_hash(name) : stable_hash(lower_case(name));
}

std::uint64_t stable_hash(std::string_view bytes, std::uint64_t seed) {
  std::uint64_t hash = scramble(seed + (0x9E3779B97F4A7C15U * (bytes.size() + 1)));
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) hash = scramble(hash ^ little_endian(bytes.substr(0, 8)));
  return scramble(hash ^ little_endian(bytes));
}

bool NameOrder::operator()(std::string_view a, std::string_view b) const { return compare_names(a, b) < 0; }

}  // namespace sched
