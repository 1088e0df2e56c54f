#include "sched/job/added_job.hpp"

#include <fmt/format.h>

#include <cstring>
#include <new>

#include "sched/ast/limits.hpp"

namespace sched {
namespace {

/// In their stored order. What an earlier release wrote ends after `params`.
void added_fields(auto& each, auto& job) {
  each(job.text, job.zone, job.folder, job.params, job.one_off, job.user, job.schedule, job.call, job.by_token);
}

using TextParams = decltype(AddedJob::params);

/// A number is groups of 7 bits, the lowest first; a text and a list begin with their size.
struct Packer {
  std::string bytes;

  void operator()(const auto&... fields) { (put(fields), ...); }
  void number(std::size_t bits) {
    for (; bits >= 0x80; bits >>= 7U) bytes += static_cast<char>(bits | 0x80U);
    bytes += static_cast<char>(bits);
  }
  void put(bool flag) { number(flag ? 1 : 0); }
  void put(const std::string& text) {
    number(text.size());
    bytes += text;
  }
  void put(const std::optional<std::string>& text) {
    put(text.has_value());
    if (text) put(*text);
  }
  void put(const TextParams& params) {
    number(params.size());
    for (const auto& [name, value] : params) (*this)(name, value);
  }
};

struct Unpacker {
  std::string_view bytes;
  bool damaged = false;

  void operator()(auto&... fields) { ((bytes.empty() ? void() : get(fields)), ...); }
  std::size_t number() {
    std::size_t bits = 0;
    for (unsigned shift = 0; shift < 32 && !bytes.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(bytes.front());
      bytes.remove_prefix(1);
      bits |= std::size_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return bits;
    }
    damaged = true;
    return 0;
  }
  std::size_t size() {
    const std::size_t count = number();
    damaged = damaged || count > bytes.size();
    return damaged ? 0 : count;
  }
  void get(bool& flag) { flag = number() != 0; }
  void get(std::string& text) {
    const std::size_t length = size();
    text = bytes.substr(0, length);
    bytes.remove_prefix(length);
  }
  void get(std::optional<std::string>& text) {
    if (number() != 0) get(text.emplace());
  }
  void get(TextParams& params) {
    params.resize(size());
    for (auto& [name, value] : params) {
      get(name);
      get(value);
    }
  }
};

}  // namespace

std::optional<std::string> AddedJob::too_large() const {
  std::size_t bytes = text.size() + call.size() + (schedule ? schedule->size() : 0);
  for (const auto& [name, value] : params) bytes += name.size() + value.size();
  if (bytes <= limits::added_job_bytes) return std::nullopt;
  return fmt::format("this job, with its params, is over the limit of {} KiB for an added job",
                     limits::added_job_bytes >> 10U);
}

PackedJob::PackedJob(const AddedJob& job) {
  constexpr std::size_t usual_bytes = 256;
  Packer writer;
  writer.bytes.reserve(usual_bytes);
  added_fields(writer, job);
  assign(writer.bytes);
}

std::optional<PackedJob> PackedJob::from_bytes(std::string_view bytes) {
  PackedJob packed;
  if (bytes.empty()) return packed;
  Unpacker reader{bytes};
  AddedJob job;
  added_fields(reader, job);
  if (reader.damaged) return std::nullopt;
  packed.assign(bytes);
  return packed;
}

void PackedJob::assign(std::string_view bytes) {
  auto* const room = static_cast<char*>(::operator new(sizeof(Head) + bytes.size()));
  std::memcpy(room + sizeof(Head), bytes.data(), bytes.size());
  head_ = new (room) Head{1, static_cast<std::uint32_t>(bytes.size())};
}

PackedJob::PackedJob(const PackedJob& other) : head_{other.head_} {
  if (head_ != nullptr) ++head_->uses;
}

PackedJob::~PackedJob() {
  if (head_ != nullptr && --head_->uses == 0) ::operator delete(head_);
}

std::string_view PackedJob::bytes() const {
  if (head_ == nullptr) return {};
  return {reinterpret_cast<const char*>(head_) + sizeof(Head), head_->size};
}

AddedJob PackedJob::unpack() const {
  Unpacker reader{bytes()};
  AddedJob job{.one_off = true};
  added_fields(reader, job);
  // Formats 1 and 2 stored no `one_off`. Their one-offs are the jobs in the very words that their page wrote.
  const std::string_view text = job.text;
  job.one_off = job.one_off && job.folder == "/" && text.starts_with("once-") && text.ends_with('"') &&
                text.find(" do trigger \"", text.find(": at ")) != std::string_view::npos;
  return job;
}

}  // namespace sched
