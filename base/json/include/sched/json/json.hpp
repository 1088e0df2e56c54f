// JSON as sched writes and reads it: one small object at a time.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sched {

/// A JSON string with its quotes. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_string(std::string_view text);
/// Whether `text` is one value, however deep.
[[nodiscard]] bool is_json(std::string_view text);

/// One JSON object, with its members in the order given: `JsonLine{}.text("job", name).number("n", 1).line()`.
/// Keys need no escapes.
class JsonLine {
 public:
  JsonLine& text(std::string_view key, std::string_view value);
  JsonLine& text_or_null(std::string_view key, std::optional<std::string_view> value) {
    return value ? text(key, *value) : raw(key, "null");
  }
  /// Loses nothing: a string if `value` is UTF-8, else the list of its bytes as numbers.
  JsonLine& bytes(std::string_view key, std::string_view value);
  JsonLine& number(std::string_view key, std::integral auto value) { return raw(key, std::to_string(value)); }
  JsonLine& number_or_null(std::string_view key, std::optional<std::int64_t> value) {
    return value ? number(key, *value) : raw(key, "null");
  }
  /// As a number of seconds, or null. It is not negative.
  JsonLine& seconds(std::string_view key, std::optional<std::chrono::microseconds> time);
  JsonLine& boolean(std::string_view key, bool value) { return raw(key, value ? "true" : "false"); }
  /// A string for each of `items`.
  template <class Items, class ToText = std::identity>
  JsonLine& texts(std::string_view key, Items&& items, ToText to_text = {}) {
    return list(key, items, [&](const auto& item) { return json_string(std::invoke(to_text, item)); });
  }
  /// An object for each of `items`.
  template <class Items, class ToJson = std::identity>
  JsonLine& objects(std::string_view key, Items&& items, ToJson to_json = {}) {
    return list(key, items, [&](const auto& item) { return to_json(item).object(); });
  }
  JsonLine& object(std::string_view key, const JsonLine& value) { return raw(key, value.object()); }
  /// `json` is already JSON.
  JsonLine& raw(std::string_view key, std::string_view json);

  [[nodiscard]] std::string object() const { return '{' + members_ + '}'; }
  [[nodiscard]] std::string line() const { return object() + '\n'; }

 private:
  template <class Items, class Spell>
  JsonLine& list(std::string_view key, Items&& items, const Spell& spell) {
    raw(key, "[");
    for (const auto& item : items) members_.append(members_.back() == '[' ? "" : ",").append(spell(item));
    members_ += ']';
    return *this;
  }

  std::string members_;
};

/// A value that was read. The members that its kind does not use are empty or 0.
struct JsonValue {
  enum class Kind : std::uint8_t { null, boolean, number, fraction, text, list, object };
  Kind kind = Kind::null;
  std::string key;  ///< Within an object.
  std::string text;
  std::int64_t number = 0;  ///< Also a boolean's 0 or 1. A number past 64 bits is not kept.
  std::vector<JsonValue> items;
  double fraction = 0;

  /// Nothing unless `json` is one value, nested at most 8 deep.
  [[nodiscard]] static std::optional<JsonValue> parse(std::string_view json);

  /// A null if there is no such member.
  [[nodiscard]] const JsonValue& operator[](std::string_view member) const;
  [[nodiscard]] bool null() const { return kind == Kind::null; }
  /// What JsonLine::bytes wrote. Nothing for any other value.
  [[nodiscard]] std::optional<std::string> bytes() const;
};

}  // namespace sched
