// Names ignore letter case, and whether an accent has a code of its own. These make any container or hash agree with
// that.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace sched {

[[nodiscard]] constexpr bool is_ascii_alnum(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

[[nodiscard]] constexpr char small_ascii(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c;
}

/// The form in which equal names are the same bytes: decomposed, in small letters. It takes any bytes.
[[nodiscard]] std::string lower_case(std::string_view name);
[[nodiscard]] bool same_name(std::string_view a, std::string_view b);
/// For tables in memory. It may change between releases.
[[nodiscard]] std::uint64_t hash_name(std::string_view name);

/// As `lower_case`, and with no accents, so that `ete` is found in `Été`.
[[nodiscard]] std::string search_text(std::string_view text);

/// As `lower_case`, but for a fixed list of Latin, Greek, Cyrillic, Armenian and kana letters, so that it never
/// changes. For what must outlast a release: jitter, the names of unnamed jobs and calendar UIDs.
[[nodiscard]] std::string seed_text(std::string_view name);
/// The `stable_hash` of that.
[[nodiscard]] std::uint64_t name_seed(std::string_view name);

/// A bijection in which each input bit reaches each output bit: SplitMix64's finaliser.
[[nodiscard]] constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

/// A hash that never changes between machines or releases, since stored state depends on it.
[[nodiscard]] std::uint64_t stable_hash(std::string_view bytes, std::uint64_t seed = 0);

struct NameOrder {
  using is_transparent = void;
  bool operator()(std::string_view a, std::string_view b) const;
};

/// The hash and the equality of a table of names, or of keys whose names `NameOf` gives. A name finds its key.
template <class NameOf = std::identity>
struct ByName {
  using is_transparent = void;
  NameOf name_of;

  template <class Key>
  [[nodiscard]] std::string_view name(const Key& key) const {
    if constexpr (std::convertible_to<Key, std::string_view>) {
      return key;
    } else {
      return name_of(key);
    }
  }
  std::size_t operator()(const auto& key) const { return hash_name(name(key)); }
  bool operator()(const auto& a, const auto& b) const { return same_name(name(a), name(b)); }
};

template <class Value>
using NameMap = std::map<std::string, Value, NameOrder>;

}  // namespace sched
