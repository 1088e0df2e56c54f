// The one file that includes nlohmann-json, which is slow to compile.
#include "sched/json/json.hpp"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

namespace sched {
namespace {

using Library = nlohmann::json;

void append_string(std::string& out, std::string_view text) {
  const auto plain = [](unsigned char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, plain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += Library(text).dump(-1, ' ', false, Library::error_handler_t::replace);
  }
}

template <class Values, class Spell>
std::string list_of(const Values& values, Spell spell) {
  std::string list = "[";
  for (const auto& value : values) list.append(list.size() == 1 ? "" : ",").append(spell(value));
  return list + ']';
}

/// The library takes one for the end of its input.
bool has_nul(std::string_view text) { return text.find('\0') != std::string_view::npos; }

/// Takes the events of the library's parser.
class Builder {
 public:
  JsonValue root;

  bool null() { return add(Kind::null); }
  bool boolean(bool value) { return add(Kind::boolean, value ? 1 : 0); }
  bool number_integer(std::int64_t value) { return add(Kind::number, value); }
  bool number_unsigned(std::uint64_t value) {
    const bool fits = value <= static_cast<std::uint64_t>(std::numeric_limits<std::int64_t>::max());
    return fits ? add(Kind::number, static_cast<std::int64_t>(value)) : add(Kind::fraction);
  }
  bool number_float(double value, const std::string& /*text*/) {
    next(Kind::fraction).fraction = value;
    return true;
  }
  bool string(const std::string& text) {
    next(Kind::text).text = text;
    return true;
  }
  bool key(const std::string& text) {
    key_ = text;
    return true;
  }
  bool start_object(std::size_t /*size*/) { return open(Kind::object); }
  bool start_array(std::size_t /*size*/) { return open(Kind::list); }
  bool end_object() { return end_array(); }
  bool end_array() {
    open_.pop_back();
    return true;
  }
  static bool binary(Library::binary_t& /*bytes*/) { return false; }
  static bool parse_error(std::size_t /*place*/, const std::string& /*token*/, const Library::exception& /*error*/) {
    return false;
  }

 private:
  using Kind = JsonValue::Kind;
  static constexpr std::size_t deepest = 8;
  static constexpr std::size_t usual_members = 8;

  JsonValue& next(Kind kind) {
    JsonValue& value = open_.empty() ? root : open_.back()->items.emplace_back();
    value.kind = kind;
    value.key.swap(key_);
    return value;
  }
  bool add(Kind kind, std::int64_t number = 0) {
    next(kind).number = number;
    return true;
  }
  bool open(Kind kind) {
    open_.push_back(&next(kind));
    if (open_.size() == 1) root.items.reserve(usual_members);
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

bool is_json(std::string_view text) { return !has_nul(text) && Library::accept(text); }

void JsonLine::begin_member(std::string_view key) {
  constexpr std::size_t usual_bytes = 240;
  if (members_.empty()) members_.reserve(usual_bytes);
  members_.append(members_.empty() ? "\"" : ",\"").append(key).append("\":");
}

JsonLine& JsonLine::raw(std::string_view key, std::string_view json) {
  begin_member(key);
  members_ += json;
  return *this;
}

JsonLine& JsonLine::text(std::string_view key, std::string_view value) {
  begin_member(key);
  append_string(members_, value);
  return *this;
}

JsonLine& JsonLine::bytes(std::string_view key, std::string_view value) {
  try {
    return raw(key, Library(value).dump());
  } catch (const Library::type_error&) {
    return raw(key, list_of(value, [](unsigned char byte) { return std::to_string(byte); }));
  }
}

JsonLine& JsonLine::seconds(std::string_view key, std::optional<std::chrono::microseconds> time) {
  constexpr std::int64_t second = 1'000'000;
  if (!time) return raw(key, "null");
  return raw(
      key, std::to_string(time->count() / second) + '.' + std::to_string(second + (time->count() % second)).substr(1));
}

JsonLine& JsonLine::texts(std::string_view key, std::span<const std::string> values) {
  return raw(key, list_of(values, json_string));
}

JsonLine& JsonLine::objects(std::string_view key, std::span<const JsonLine> values) {
  return raw(key, list_of(values, [](const JsonLine& value) { return value.object(); }));
}

std::string JsonLine::line() const {
  std::string line;
  line.reserve(members_.size() + 3);
  line.append(1, '{').append(members_).append("}\n");
  return line;
}

std::optional<JsonValue> JsonValue::parse(std::string_view json) {
  Builder builder;
  if (has_nul(json) || !Library::sax_parse(json, &builder)) return std::nullopt;
  return std::move(builder.root);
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
