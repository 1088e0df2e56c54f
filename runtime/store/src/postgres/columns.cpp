#include "postgres/columns.hpp"

#include <endian.h>

#include <array>
#include <cstring>

namespace sched::store::postgres {
namespace {

void put_word(char* place, std::size_t number) {
  const std::uint32_t word = htobe32(static_cast<std::uint32_t>(number));
  std::memcpy(place, &word, sizeof word);
}

}  // namespace

unsigned oid_of(Value::Type type) {
  constexpr std::array<unsigned, 5> oids{20, 17, 17, 1016, 1001};
  return oids.at(static_cast<std::size_t>(type));
}

std::string Column::empty_array() {
  // Dimensions, flags, the type, the size and the first index.
  std::string header(header_size, '\0');
  put_word(header.data(), 1);
  put_word(&header[8], oid_of(Value::Type::integer));
  put_word(&header[16], 1);
  return header;
}

void Column::add(const Value& value) {
  const std::uint64_t integer = htobe64(static_cast<std::uint64_t>(value.integer));
  std::string_view content(reinterpret_cast<const char*>(&integer), sizeof integer);
  if (value.type != Value::Type::integer) {
    content = value.bytes;
    type_ = Value::Type::bytes_array;
    put_word(&bytes_[8], oid_of(value.type));
  }
  put_word(&bytes_[12], ++count_);
  std::array<char, 4> length{};
  put_word(length.data(), value.null ? UINT32_MAX : content.size());
  bytes_.append(length.data(), length.size());
  if (!value.null) bytes_ += content;
}

void Columns::add(Values row) {
  columns_.resize(row.size());
  auto column = columns_.begin();
  for (const Value& value : row) {
    column++->add(value);
    bytes_ += value.bytes.size();
  }
  ++rows_;
}

}  // namespace sched::store::postgres
