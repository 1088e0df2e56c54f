#include "sched/text/names.hpp"

#include <string>

#include "sched/text/utf8.hpp"
#include "support/catch.hpp"

namespace sched {

TEST_CASE("Names are the same in any cased alphabet, and however their accents are encoded") {
  const auto [one, other] = GENERATE(table<std::string, std::string>({
      {"ႠႡ", "ⴀⴁ"},
      {"ƁƊ-Ǆ", "ɓɗ-ǆ"},
      {"ἈΘΗΝΑ", "ἀθηνα"},
      {"보고", "\u1107\u1169\u1100\u1169"},
      {"â\u0323", "ạ\u0302"},
      {"ӐӜ", "а\u0306ж\u0308"},
  }));
  CHECK(same_name(one, other));
  CHECK(hash_name(one) == hash_name(other));
}

TEST_CASE("Names with different letters are different") {
  const auto [one, other] = GENERATE(table<std::string, std::string>(
      {{"maße", "masse"}, {"sıra", "sira"}, {"İl", "il"}, {"ﬁn", "fin"}, {"ᾳ", "αι"}, {"é\xFF", "é\xFE"}}));
  CHECK_FALSE(same_name(one, other));
}

TEST_CASE("Megabytes of accents out of order are folded") {
  std::string accents;
  for (const char32_t accent : {U'\u0302', U'\u0323'}) {
    for (int count = 0; count < 300'000; ++count) utf8::append(accents, accent);
  }
  CHECK(lower_case(accents).size() == accents.size());
}

TEST_CASE("The seed of a name is that of the first release, for every character") {
  std::string all;
  for (char32_t code = 1; code < 0x20000; ++code) utf8::append(all, code);
  CHECK(name_seed(all) == 0xB23A8DC40C01D502U);
  CHECK(name_seed("Nightly") == stable_hash("nightly"));
}

}  // namespace sched
