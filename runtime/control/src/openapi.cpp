#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "embedded/shapes.hpp"
#include "handlers.hpp"
#include "sched/text/lines.hpp"
#include "sched/text/printable.hpp"

namespace sched::control {
namespace {

/// At each `sign` that is in no bracket.
std::vector<std::string_view> split_outside_brackets(std::string_view text, char sign) {
  std::vector<std::string_view> parts;
  int depth = 0;
  for (std::size_t begin = 0, at = 0; at <= text.size(); ++at) {
    const char c = at < text.size() ? text[at] : sign;
    if (c == '(' || c == '{' || c == '<') ++depth;
    if (c == ')' || c == '}' || c == '>') --depth;
    if (c != sign || depth > 0) continue;
    if (const auto part = trimmed(text.substr(begin, at - begin)); !part.empty()) parts.push_back(part);
    begin = at + 1;
  }
  return parts;
}

/// The definition of each type in the namespace of shapes.d.ts, on one line.
const std::map<std::string, std::string, std::less<>>& shapes() {
  static const auto all = [] {
    constexpr std::string_view keyword = "\n  type ";
    std::map<std::string, std::string, std::less<>> found;
    std::string_view text = embedded::shapes.front().content;
    for (std::size_t at = 0; (at = text.find(keyword)) != std::string_view::npos;) {
      text.remove_prefix(at + keyword.size());
      const std::string line = one_line(std::string{text.substr(0, text.find(';'))});
      const auto sides = split_outside_brackets(line, '=');
      found.emplace(sides.at(0), sides.at(1));
    }
    return found;
  }();
  return all;
}

/// Those of `{a: A, b?: B} & shape`: `a: A`, `b?: B` and the shape's.
std::vector<std::string_view> members_of(std::string_view type) {
  std::vector<std::string_view> members;
  for (const std::string_view part : split_outside_brackets(type, '&')) {
    const auto more = part.starts_with('{') ? split_outside_brackets(part.substr(1, part.size() - 2), ',')
                                            : members_of(shapes().at(std::string{part}));
    members.insert(members.end(), more.begin(), more.end());
  }
  return members;
}

JsonLine type_schema(std::string_view type);

JsonLine object_schema(std::string_view type) {
  JsonLine properties;
  std::vector<std::string_view> required;
  for (const std::string_view member : members_of(type)) {
    const std::string_view name = member.substr(0, member.find_first_of("?:"));
    properties.object(name, type_schema(trimmed(member.substr(member.find(':') + 1))));
    if (member[name.size()] == ':') required.push_back(name);
  }
  JsonLine schema = JsonLine{}.text("type", "object").object("properties", properties);
  return required.empty() ? schema : schema.texts("required", required);
}

JsonLine type_schema(std::string_view type) {
  const auto inner = [type](std::string_view before, std::string_view after) {
    return type.substr(before.size(), type.size() - before.size() - after.size());
  };
  if (type.ends_with(" | null")) {
    // `nullable` counts only beside a `type`, so a reference will not do.
    const std::string_view other = inner("", " | null");
    return (shapes().contains(other) ? object_schema(other) : type_schema(other)).boolean("nullable", true);
  }
  JsonLine schema;
  if (const auto choices = split_outside_brackets(type, '|'); choices.size() > 1) {
    return schema.objects("anyOf", choices, type_schema);
  }
  if (type.ends_with("[]")) return schema.text("type", "array").object("items", type_schema(inner("", "[]")));
  if (type.starts_with('(')) return type_schema(inner("(", ")"));
  if (type.starts_with('\'')) return schema.text("type", "string").texts("enum", std::array{inner("'", "'")});
  if (type.starts_with("Record<")) {
    return schema.text("type", "object").object("additionalProperties", type_schema(inner("Record<string, ", ">")));
  }
  if (type == "time") return schema.text("type", "string").text("format", "date-time");
  if (shapes().contains(type)) return schema.text("$ref", fmt::format("#/components/schemas/{}", type));
  return schema.text("type", type);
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
    const std::string members = fmt::format("{} & {{deadline?: integer}}", route.members);
    const JsonLine reply = object_schema(fmt::format("{{items?: ({})[]}} & closing", route.item));
    paths.object(fmt::format("/api/{}", route.name),
                 post_path(route.name, route.summary, object_schema(members), content_of("application/json", reply)));
    requests.push_back(object_schema(fmt::format("{{request: '{}'}} & {}", route.name, members)));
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
  for (const auto& [name, type] : shapes()) schemas.object(name, object_schema(type));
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
      .object("components", components)
      .line();
}

}  // namespace sched::control
