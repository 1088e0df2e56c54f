#include "json_text.hpp"

#include <nlohmann/json.hpp>

namespace sched::functions {

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_object(const runtime::Params& params) {
  std::string object = "{";
  for (const auto& [name, value] : params) {
    if (object.size() > 1) object += ',';
    object += json_string(name);
    object += ':';
    object += value.number && is_json(value.text) ? value.text : json_string(value.text);
  }
  return object + '}';
}

bool is_json(std::string_view text) { return nlohmann::json::accept(text); }

}  // namespace sched::functions
