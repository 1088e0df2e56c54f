#include "params_json.hpp"

#include "sched/json/json.hpp"

namespace sched::functions {

std::string json_object(const runtime::Params& params) {
  std::string members;
  for (const auto& [name, value] : params) {
    members.append(members.empty() ? "" : ",").append(json_string(name)) += ':';
    members += value.number && is_json(value.text) ? value.text : json_string(value.text);
  }
  return '{' + members + '}';
}

}  // namespace sched::functions
