// The objects in requests and replies, and the OpenAPI description that is made of them and of the routes.
//
// Members are written with spaces between them: `name:TYPE`, `name?:TYPE` for one that may be absent, and `...shape`
// for all of that shape's. A TYPE is `string`, `time`, `integer`, `number`, `boolean`, `object` or a shape's name;
// `[TYPE]` is a list, `{TYPE}` an object with any keys, `A|B` either, and `TYPE|null` may be null.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace sched::control {

struct Shape {
  std::string_view name;
  std::string_view members;
};

[[nodiscard]] std::span<const Shape> shapes();

/// Of all that a token may ask, as JSON.
[[nodiscard]] std::string openapi_description();

}  // namespace sched::control
