#include "sched/text/names.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "sched/text/utf8.hpp"

namespace sched {
namespace {

/// Every `stride`th code from `first` to `last` is a capital, and its small letter is `shift` further on.
struct Capitals {
  char32_t first;
  char32_t last;
  int shift;
  unsigned stride = 1;
};

/// Unicode's simple case folding for the living Latin, Greek, Cyrillic and Armenian letters, in order.
constexpr auto capitals = std::to_array<Capitals>({
    {0x41, 0x5A, 32},        {0xC0, 0xD6, 32},       {0xD8, 0xDE, 32},     {0x100, 0x12E, 1, 2}, {0x132, 0x136, 1, 2},
    {0x139, 0x147, 1, 2},    {0x14A, 0x176, 1, 2},   {0x178, 0x178, -121}, {0x179, 0x17D, 1, 2}, {0x186, 0x186, 206},
    {0x18F, 0x18F, 202},     {0x190, 0x190, 203},    {0x1A0, 0x1A4, 1, 2}, {0x1AF, 0x1AF, 1},    {0x1CD, 0x1DB, 1, 2},
    {0x1DE, 0x1EE, 1, 2},    {0x1F8, 0x21E, 1, 2},   {0x222, 0x232, 1, 2}, {0x386, 0x386, 38},   {0x388, 0x38A, 37},
    {0x38C, 0x38C, 64},      {0x38E, 0x38F, 63},     {0x391, 0x3A1, 32},   {0x3A3, 0x3AB, 32},   {0x3C2, 0x3C2, 1},
    {0x3D8, 0x3EE, 1, 2},    {0x400, 0x40F, 80},     {0x410, 0x42F, 32},   {0x460, 0x480, 1, 2}, {0x48A, 0x4BE, 1, 2},
    {0x4C0, 0x4C0, 15},      {0x4C1, 0x4CD, 1, 2},   {0x4D0, 0x52E, 1, 2}, {0x531, 0x556, 48},   {0x1E00, 0x1E94, 1, 2},
    {0x1E9E, 0x1E9E, -7615}, {0x1EA0, 0x1EFE, 1, 2},
});

char32_t small_letter(char32_t code) {
  const auto* range = std::ranges::lower_bound(capitals, code, {}, &Capitals::last);
  if (range == capitals.end() || code < range->first || (code - range->first) % range->stride != 0) return code;
  return static_cast<char32_t>(static_cast<int>(code) + range->shift);
}

/// Each of `accented` is the same place in `plain`, followed by `mark`.
struct Accent {
  char16_t mark;
  std::u16string_view accented;
  std::u16string_view plain;
};

/// Unicode's canonical decompositions for the same small letters, and for kana.
constexpr auto accents = std::to_array<Accent>({
    {0x300, u"àèìòùǜǹѐѝḕṑẁầằềồờừỳ", u"aeiouünеиēōwâăêôơưy"},
    {0x301, u"áéíóúýćĺńŕśźǘǵǻǽǿΐάέήίΰόύώѓќḉḗḯḱḿṍṓṕṹẃấắếốớứ", u"aeiouyclnrszügåæøϊαεηιϋουωгкçēïkmõōpũwâăêôơư"},
    {0x302, u"âêîôûĉĝĥĵŝŵŷẑậệộ", u"aeioucghjswyzạẹọ"},
    {0x303, u"ãñõĩũṽẫẵẽễỗỡữỹ", u"anoiuvâăeêôơưy"},
    {0x304, u"āēīōūǖǟǡǣǭȫȭȱȳӣӯḡḹṝ", u"aeiouüäȧæǫöõȯyиуgḷṛ"},
    {0x306, u"ăĕğĭŏŭйўḝặ", u"aegiouиуȩạ"},
    {0x307, u"ċėġİżȧȯḃḋḟḣṁṅṗṙṡṥṧṩṫẇẋẏẛ", u"cegizaobdfhmnprsśšṣtwxyſ"},
    {0x308, u"äëïöüÿϊϋёїḧṏṻẅẍẗ", u"aeiouyιυеіhõūwxt"},
    {0x309, u"ảẩẳẻểỉỏổởủửỷ", u"aâăeêioôơuưy"},
    {0x30A, u"åůẘẙ", u"auwy"},
    {0x30B, u"őű", u"ou"},
    {0x30C, u"čďěľňřšťžǎǐǒǔǚǧǩǯǰȟ", u"cdelnrstzaiouügkʒjh"},
    {0x30F, u"ȁȅȉȍȑȕ", u"aeioru"},
    {0x311, u"ȃȇȋȏȓȗ", u"aeioru"},
    {0x31B, u"ơư", u"ou"},
    {0x323, u"ḅḍḥḳḷṃṇṛṣṭṿẉẓạẹịọợụựỵ", u"bdhklmnrstvwzaeioơuưy"},
    {0x324, u"ṳ", u"u"},
    {0x325, u"ḁ", u"a"},
    {0x326, u"șț", u"st"},
    {0x327, u"çģķļņŗşţȩḑḩ", u"cgklnrstedh"},
    {0x328, u"ąęįųǫ", u"aeiuo"},
    {0x32D, u"ḓḙḽṋṱṷ", u"delntu"},
    {0x32E, u"ḫ", u"h"},
    {0x330, u"ḛḭṵ", u"eiu"},
    {0x331, u"ḇḏḵḻṉṟṯẕẖ", u"bdklnrtzh"},
    {0x3099, u"がぎぐげござじずぜぞだぢづでどばびぶべぼゔゞガギグゲゴザジズゼゾダヂヅデドバビブベボヴ",
     u"かきくけこさしすせそたちつてとはひふへほうゝカキクケコサシスセソタチツテトハヒフヘホウ"},
    {0x309A, u"ぱぴぷぺぽパピプペポ", u"はひふへほハヒフヘホ"},
});

constexpr char32_t last_folded = 0x30FF;

/// Keyboards type `é` as one code and macOS names files with two: both become the two.
void append_decomposed(std::string& out, char16_t letter) {
  for (const Accent& accent : accents) {
    if (const std::size_t place = accent.accented.find(letter); place != std::u16string_view::npos) {
      append_decomposed(out, accent.plain[place]);
      return utf8::append(out, accent.mark);
    }
  }
  utf8::append(out, letter);
}

bool is_ascii_byte(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool is_ascii_capital(char c) { return c >= 'A' && c <= 'Z'; }
char small_ascii(char c) { return is_ascii_capital(c) ? static_cast<char>(c + ('a' - 'A')) : c; }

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
  out.reserve(name.size());
  while (!name.empty()) {
    const utf8::Character next = utf8::first(name);
    if (next.size == 1) {
      out += small_ascii(name.front());
    } else if (next.code <= last_folded) {
      append_decomposed(out, static_cast<char16_t>(small_letter(next.code)));
    } else {
      out += name.substr(0, next.size);
    }
    name.remove_prefix(next.size);
  }
  return out;
}

bool same_name(std::string_view a, std::string_view b) { return compare_names(a, b) == 0; }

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
