#include "sql/packing.hpp"

#include <concepts>
#include <type_traits>

#include "sched/runtime/store.hpp"

namespace sched::store {
namespace {

template <class Value, class Plain>
concept Is = std::same_as<std::remove_const_t<Value>, Plain>;

// Each type's fields in their stored order, for both directions.
void fields(auto& each, Is<runtime::StepRecord> auto& step) {
  each(step.step, step.attempt, step.started, step.ended, step.outcome, step.exit, step.detail);
}
void fields(auto& each, Is<AddedJob> auto& job) { each(job.text, job.zone, job.folder, job.params); }
void fields(auto& each, Is<std::pair<std::string, std::string>> auto& pair) { each(pair.first, pair.second); }
void fields(auto& each, Is<runtime::Command> auto& order) {
  each(order.kind, order.job, order.added, order.replace, order.wait);
}
void fields(auto& each, Is<Report> auto& report) {
  each(report.severity, report.file, report.line, report.column, report.width, report.source_line, report.message,
       report.hint, report.indent);
}
void fields(auto& each, Is<runtime::CommandResult> auto& receipt) {
  each(receipt.status, receipt.message, receipt.reports, receipt.job, receipt.next, receipt.zone, receipt.run,
       receipt.outcome);
}

/// A number is groups of 7 bits, the lowest first; text, a list and an optional begin with their size.
struct Packer {
  std::string bytes;

  void operator()(const auto&... values) { (put(values), ...); }

  template <class Value>
  void put(const Value& value) {
    if constexpr (std::is_scalar_v<Value>) {
      auto bits = static_cast<std::uint64_t>(value);
      for (; bits >= 0x80; bits >>= 7U) bytes += static_cast<char>(bits | 0x80U);
      bytes += static_cast<char>(bits);
    } else if constexpr (std::same_as<Value, std::string>) {
      put(value.size());
      bytes += value;
    } else if constexpr (requires { value.time_since_epoch(); }) {
      put(value.time_since_epoch().count());
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (requires { value.size(); }) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else {
      fields(*this, value);
    }
  }
};

struct Unpacker {
  std::string_view bytes;

  void operator()(auto&... values) { (get(values), ...); }

  [[noreturn]] static void fail() {
    throw runtime::StoreError(runtime::StoreError::Kind::lasting, "the state is damaged: a value cannot be read");
  }

  std::uint64_t number() {
    std::uint64_t bits = 0;
    for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(bytes.front());
      bytes.remove_prefix(1);
      bits |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return bits;
    }
    fail();
  }

  std::size_t size() {
    const std::uint64_t count = number();
    if (count > bytes.size()) fail();
    return count;
  }

  template <class Value>
  void get(Value& value) {
    if constexpr (std::is_scalar_v<Value>) {
      value = static_cast<Value>(number());
      if constexpr (std::same_as<Value, runtime::Outcome>) {
        if (value > runtime::Outcome::missed) fail();
      }
    } else if constexpr (std::same_as<Value, std::string>) {
      const std::size_t length = size();
      value = bytes.substr(0, length);
      bytes.remove_prefix(length);
    } else if constexpr (requires { value.time_since_epoch(); }) {
      value = Value(typename Value::duration(static_cast<std::int64_t>(number())));
    } else if constexpr (requires { value.has_value(); }) {
      if (number() != 0) get(value.emplace());
    } else if constexpr (requires { value.size(); }) {
      value.resize(size());
      for (auto& item : value) get(item);
    } else {
      fields(*this, value);
    }
  }
};

}  // namespace

template <class Value>
std::string pack(const Value& value) {
  if constexpr (requires { value.empty(); }) {
    if (value.empty()) return {};
  }
  Packer packer;
  packer.put(value);
  return std::move(packer.bytes);
}

template <class Value>
Value unpack(std::string_view bytes) {
  Value value;
  if (!bytes.empty()) Unpacker{bytes}.get(value);
  return value;
}

template std::string pack(const Usage&);
template std::string pack(const std::vector<runtime::StepRecord>&);
template std::string pack(const AddedJob&);
template std::string pack(const runtime::Command&);
template std::string pack(const runtime::CommandResult&);
template Usage unpack(std::string_view);
template std::vector<runtime::StepRecord> unpack(std::string_view);
template AddedJob unpack(std::string_view);
template runtime::Command unpack(std::string_view);
template runtime::CommandResult unpack(std::string_view);

}  // namespace sched::store
