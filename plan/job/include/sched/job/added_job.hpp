// A job added at run time, as it is stored: enough to check it again after a restart.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sched {

struct AddedJob {
  std::string text;  ///< The whole job. For one in parts, its action, unless it has a `call`.
  std::string zone;
  std::string folder;
  std::vector<std::pair<std::string, std::string>> params;  ///< Text that is never parsed.
  /// It stands for one run of the job that it triggers, which a person has asked for: no pause of that job holds it
  /// back, and the run has the one-off's due time.
  bool one_off = false;
  std::string user;  ///< That of the job whose step added it.
  /// Set for a job in parts. It is read as a schedule and nothing else.
  std::optional<std::string> schedule;
  std::string call;       ///< The function that a job in parts calls.
  bool by_token = false;  ///< It came over HTTP, so none of its params may be run as a command.

  /// Why it may not be added, if it is over limits::added_job_bytes. One that is stored already stays.
  [[nodiscard]] std::optional<std::string> too_large() const;
  bool operator==(const AddedJob&) const = default;
};

/// An AddedJob, or none, in one shared allocation that is a quarter of its size. The bytes are also its stored form, so
/// a new field goes at their end. It counts its own uses, since std::shared_ptr costs a million reminders a fifth more
/// memory.
class PackedJob {
 public:
  PackedJob() = default;
  explicit PackedJob(const AddedJob& job);
  /// Nothing if they are damaged. No bytes are no job.
  [[nodiscard]] static std::optional<PackedJob> from_bytes(std::string_view bytes);

  PackedJob(const PackedJob& other);
  PackedJob(PackedJob&& other) noexcept : head_{std::exchange(other.head_, nullptr)} {}
  PackedJob& operator=(PackedJob other) noexcept {
    std::swap(head_, other.head_);
    return *this;
  }
  ~PackedJob();

  explicit operator bool() const { return head_ != nullptr; }
  [[nodiscard]] std::string_view bytes() const;
  /// Empty for none.
  [[nodiscard]] AddedJob unpack() const;

  /// Whether one is a copy of the other.
  [[nodiscard]] bool shares(const PackedJob& other) const { return head_ == other.head_; }
  bool operator==(const PackedJob& other) const { return bytes() == other.bytes(); }

 private:
  /// The bytes follow it.
  struct Head {
    std::atomic<std::uint32_t> uses;
    std::uint32_t size;
  };

  void assign(std::string_view bytes);

  Head* head_ = nullptr;
};

}  // namespace sched
