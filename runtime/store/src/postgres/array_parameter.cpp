#include "postgres/array_parameter.hpp"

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

unsigned oid_of(Parameter::Type type) {
  constexpr std::array<unsigned, 5> oids{20, 17, 17, 1016, 1001};
  return oids.at(static_cast<std::size_t>(type));
}

std::string ArrayParameter::empty_array() {
  // Dimensions, flags, the type, the size and the first index.
  std::string header(header_size, '\0');
  put_word(header.data(), 1);
  put_word(&header[8], oid_of(Parameter::Type::integer));
  put_word(&header[16], 1);
  return header;
}

void ArrayParameter::add(const Parameter& value) {
  const std::uint64_t integer = htobe64(static_cast<std::uint64_t>(value.integer));
  std::string_view content(reinterpret_cast<const char*>(&integer), sizeof integer);
  if (value.type != Parameter::Type::integer) {
    content = value.bytes;
    type_ = Parameter::Type::bytes_array;
    put_word(&bytes_[8], oid_of(value.type));
  }
  put_word(&bytes_[12], ++count_);
  std::array<char, 4> length{};
  put_word(length.data(), value.null ? UINT32_MAX : content.size());
  bytes_.append(length.data(), length.size());
  if (!value.null) bytes_ += content;
}

}  // namespace sched::store::postgres
