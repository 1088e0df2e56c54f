#include "harness.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "sched/ast/source.hpp"

namespace sched::fuzz {
namespace {

/// In CPU time, unlike libFuzzer's own timeout, so that a busy machine raises no false alarm.
constexpr int seconds_for_an_input = 5;

/// No std::exception, so that nothing under test catches it.
struct Finding {
  std::string text;
};

void abort_after(int cpu_seconds) {
  std::signal(SIGPROF, [](int) { std::abort(); });
  const itimerval timer{.it_value = {.tv_sec = cpu_seconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

void require(bool holds, std::string_view promise, std::string_view detail) {
  if (!holds) throw Finding{fmt::format("{} [{}]", promise, printable(detail))};
}

std::string as_file(std::string_view bytes) {
  static const int file = memfd_create("input", MFD_CLOEXEC);
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "the input can be kept in memory");
  return fmt::format("/proc/self/fd/{}", file);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input{reinterpret_cast<const char*>(data), size};
  abort_after(seconds_for_an_input);
  try {
    try_input(input);
  } catch (const Finding& finding) {
    fmt::print(stderr, "broken: {} on {:?}\n", finding.text, input);
    if (std::getenv("SCHED_FUZZ_KEEP_GOING") == nullptr) std::abort();
  }
  abort_after(0);
  return 0;
}

}  // namespace sched::fuzz
