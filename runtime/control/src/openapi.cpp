#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "handlers.hpp"
#include "shapes.hpp"

namespace sched::control {
namespace {

/// At each `sign` that is in no bracket.
std::vector<std::string_view> split_outside_brackets(std::string_view text, char sign) {
  std::vector<std::string_view> parts;
  int depth = 0;
  for (std::size_t begin = 0, at = 0; at <= text.size(); ++at) {
    const char c = at < text.size() ? text[at] : sign;
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
    if (c != sign || depth > 0) continue;
    if (at > begin) parts.push_back(text.substr(begin, at - begin));
    begin = at + 1;
  }
  return parts;
}

JsonLine shape_schema(std::string_view name);

JsonLine type_schema(std::string_view type) {
  if (constexpr std::string_view or_null = "|null"; type.ends_with(or_null)) {
    type.remove_suffix(or_null.size());
    // `nullable` counts only beside a `type`, so a reference will not do.
    const bool is_shape = std::ranges::count(shapes, type, &Shape::name) > 0;
    return (is_shape ? shape_schema(type) : type_schema(type)).boolean("nullable", true);
  }
  if (const auto choices = split_outside_brackets(type, '|'); choices.size() > 1) {
    return JsonLine{}.objects("anyOf", choices, type_schema);
  }
  const auto inner = [type] { return type_schema(type.substr(1, type.size() - 2)).object(); };
  if (type.starts_with('[')) return JsonLine{}.text("type", "array").raw("items", inner());
  if (type.starts_with('{')) return JsonLine{}.text("type", "object").raw("additionalProperties", inner());
  if (type == "time") return JsonLine{}.text("type", "string").text("format", "date-time");
  constexpr std::array<std::string_view, 5> plain{"string", "integer", "number", "boolean", "object"};
  if (std::ranges::count(plain, type) > 0) return JsonLine{}.text("type", type);
  return JsonLine{}.text("$ref", fmt::format("#/components/schemas/{}", type));
}

struct ObjectSchema {
  JsonLine properties;
  std::vector<std::string> required;

  ObjectSchema& add(std::string_view members) {
    for (const std::string_view member : split_outside_brackets(members, ' ')) {
      if (member.starts_with("...")) {
        const auto* shape = std::ranges::find(shapes, member.substr(3), &Shape::name);
        if (shape == shapes.end()) throw std::logic_error{fmt::format("there is no shape '{}'", member)};
        add(shape->members);
        continue;
      }
      const std::string_view name = member.substr(0, member.find_first_of("?:"));
      properties.raw(name, type_schema(member.substr(member.find(':') + 1)).object());
      if (member.substr(name.size()).starts_with(':')) required.emplace_back(name);
    }
    return *this;
  }

  [[nodiscard]] JsonLine json() const {
    JsonLine schema = JsonLine{}.text("type", "object").raw("properties", properties.object());
    return required.empty() ? schema : schema.texts("required", required);
  }
};

JsonLine shape_schema(std::string_view name) { return ObjectSchema{}.add(fmt::format("...{}", name)).json(); }

constexpr std::string_view common_members = "deadline?:integer";

/// The members of one request, with its name among them.
JsonLine named_request_schema(const Route& route) {
  const std::string name = fmt::format(R"({{"type":"string","enum":["{}"]}})", route.name);
  ObjectSchema schema{JsonLine{}.raw("request", name), {"request"}};
  return schema.add(route.members).add(common_members).json();
}

JsonLine content_of(std::string_view media_type, const JsonLine& schema) {
  return JsonLine{}.object(media_type, JsonLine{}.object("schema", schema));
}

JsonLine response_of(std::string_view description, const JsonLine& content) {
  return JsonLine{}.text("description", description).object("content", content);
}

/// With the responses that every path has.
JsonLine operation_of(std::string_view id, std::string_view summary, JsonLine responses) {
  responses.raw("default", R"({"$ref":"#/components/responses/refusal"})");
  return JsonLine{}.text("operationId", id).text("summary", summary).object("responses", responses);
}

JsonLine post_path(std::string_view id, std::string_view summary, const JsonLine& body, const JsonLine& reply) {
  JsonLine responses;
  responses.object("200", response_of("Done: `status` is 0", reply));
  responses.object("400", response_of("Refused, and nothing changed: `status` is 2", reply));
  responses.object("409", response_of("Failed: `status` is 1", reply));
  const JsonLine request = JsonLine{}.boolean("required", true).object("content", content_of("application/json", body));
  return JsonLine{}.object("post", operation_of(id, summary, responses).object("requestBody", request));
}

JsonLine get_path(std::string_view id, std::string_view summary, std::string_view media_type, std::string_view type) {
  const JsonLine responses = JsonLine{}.object("200", response_of(summary, content_of(media_type, type_schema(type))));
  return JsonLine{}.object("get", operation_of(id, summary, responses));
}

JsonLine described_paths() {
  JsonLine paths;
  std::vector<JsonLine> requests;
  std::vector<std::string_view> lines{"closing"};
  for (const Route& route : routes()) {
    if (route.needs == Access::owner) continue;
    const JsonLine reply = ObjectSchema{}.add(fmt::format("items?:[{}] ...closing", route.item)).json();
    paths.object(fmt::format("/api/{}", route.name),
                 post_path(route.name, route.summary, ObjectSchema{}.add(route.members).add(common_members).json(),
                           content_of("application/json", reply)));
    requests.push_back(named_request_schema(route));
    if (std::ranges::count(lines, route.item) == 0) lines.push_back(route.item);
  }
  paths.object("/api", post_path("any", "Any request, answered with a line for each item and then a closing line",
                                 JsonLine{}.objects("oneOf", requests),
                                 content_of("application/x-ndjson", JsonLine{}.objects("anyOf", lines, type_schema))));
  paths.object("/metrics", get_path("metrics", "Prometheus's metrics", "text/plain", "string"));
  return paths.object("/openapi.json", get_path("openapi", "This description", "application/json", "object"));
}

}  // namespace

std::string openapi_description() {
  JsonLine schemas;
  for (const Shape& shape : shapes) schemas.object(shape.name, shape_schema(shape.name));
  const JsonLine refusal = response_of("The token, the path, the method or the body's length is refused",
                                       content_of("application/json", type_schema("closing")));
  JsonLine components;
  components.object("schemas", schemas).object("responses", JsonLine{}.object("refusal", refusal));
  components.raw("securitySchemes", R"({"token":{"type":"http","scheme":"bearer"}})");
  return JsonLine{}
      .text("openapi", "3.0.3")
      .raw("info", R"({"title":"sched","version":"1"})")
      .raw("servers", R"([{"url":"/"}])")
      .raw("security", R"([{"token":[]}])")
      .object("paths", described_paths())
      .raw("components", components.object())
      .line();
}

}  // namespace sched::control
