// The one file that includes nlohmann-json, which is slow to compile.
#include "sched/json/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace sched {
namespace {

void append_string(std::string& out, std::string_view text) {
  const auto plain = [](unsigned char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, plain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

/// The library takes one for the end of its input.
bool has_nul(std::string_view text) { return text.find('\0') != std::string_view::npos; }

/// Takes the events of the library's parser.
class SaxHandler {
 public:
  JsonValue root;

  bool null() { return add({}); }
  bool boolean(bool value) { return add({.kind = Kind::boolean, .number = value ? 1 : 0}); }
  bool number_integer(std::int64_t value) { return add({.kind = Kind::number, .number = value}); }
  bool number_unsigned(std::uint64_t value) {
    const bool fits = std::in_range<std::int64_t>(value);
    return fits ? number_integer(static_cast<std::int64_t>(value)) : add({.kind = Kind::fraction});
  }
  bool number_float(double value, const std::string& /*text*/) {
    return add({.kind = Kind::fraction, .fraction = value});
  }
  bool string(const std::string& text) { return add({.kind = Kind::text, .text = text}); }
  bool key(const std::string& text) {
    key_ = text;
    return true;
  }
  bool start_object(std::size_t /*size*/) { return add({.kind = Kind::object}); }
  bool start_array(std::size_t /*size*/) { return add({.kind = Kind::list}); }
  bool end_object() { return end_array(); }
  bool end_array() {
    open_.pop_back();
    return true;
  }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  static bool parse_error(std::size_t /*place*/, const std::string& /*token*/,
                          const nlohmann::json::exception& /*error*/) {
    return false;
  }

 private:
  using Kind = JsonValue::Kind;
  static constexpr std::size_t deepest = 8;
  static constexpr std::size_t usual_members = 16;

  bool add(JsonValue&& value) {
    value.key.swap(key_);
    JsonValue& added = open_.empty() ? root = std::move(value) : open_.back()->items.emplace_back(std::move(value));
    if (open_.empty()) root.items.reserve(usual_members);
    if (added.kind == Kind::object || added.kind == Kind::list) open_.push_back(&added);
    return open_.size() <= deepest;
  }

  std::vector<JsonValue*> open_;
  std::string key_;
};

}  // namespace

std::string json_string(std::string_view text) {
  std::string json;
  append_string(json, text);
  return json;
}

bool is_json(std::string_view text) { return !has_nul(text) && nlohmann::json::accept(text); }

JsonLine& JsonLine::raw(std::string_view key, std::string_view json) {
  constexpr std::size_t usual_bytes = 240;
  if (members_.empty()) members_.reserve(usual_bytes);
  members_.append(members_.empty() ? "\"" : ",\"").append(key).append("\":").append(json);
  return *this;
}

JsonLine& JsonLine::text(std::string_view key, std::string_view value) {
  raw(key, "");
  append_string(members_, value);
  return *this;
}

JsonLine& JsonLine::bytes(std::string_view key, std::string_view value) {
  try {
    return raw(key, nlohmann::json(value).dump());
  } catch (const nlohmann::json::type_error&) {
    return list(key, value, [](unsigned char byte) { return std::to_string(byte); });
  }
}

JsonLine& JsonLine::seconds(std::string_view key, std::optional<std::chrono::microseconds> time) {
  constexpr std::int64_t second = 1'000'000;
  if (!time) return raw(key, "null");
  return raw(
      key, std::to_string(time->count() / second) + '.' + std::to_string(second + (time->count() % second)).substr(1));
}

std::optional<JsonValue> JsonValue::parse(std::string_view json) {
  SaxHandler handler;
  if (has_nul(json) || !nlohmann::json::sax_parse(json, &handler)) return std::nullopt;
  return std::move(handler.root);
}

const JsonValue& JsonValue::operator[](std::string_view member) const {
  static const JsonValue absent;
  const auto found = std::ranges::find(items, member, &JsonValue::key);
  return found == items.end() ? absent : *found;
}

std::optional<std::string> JsonValue::bytes() const {
  if (kind == Kind::text) return text;
  if (kind != Kind::list) return std::nullopt;
  std::string all;
  for (const JsonValue& byte : items) {
    if (byte.kind != Kind::number || byte.number < 0 || byte.number > 255) return std::nullopt;
    all += static_cast<char>(byte.number);
  }
  return all;
}

}  // namespace sched
