#include "common/handover.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "common/output.hpp"
#include "sched/os/descriptor.hpp"
#include "sched/os/process.hpp"

namespace sched::cli {

std::filesystem::path runner_path(std::string_view name) {
  const std::filesystem::path here = executable_path().parent_path();
  const std::filesystem::path installed = (here / SCHED_RUNNER_FOLDER).lexically_normal();
  for (const std::filesystem::path& folder : {here, installed}) {
    if (std::filesystem::path program = folder / name; access(program.c_str(), X_OK) == 0) return program;
  }
  throw std::runtime_error{fmt::format("this command needs the program '{}', which is in neither {} nor {}", name,
                                       here.string(), installed.string())};
}

void hand_over(std::span<const std::string> line) {
  flush_output();
  const bool web = std::ranges::any_of(line, [](std::string_view word) { return word.starts_with("--web"); });
  std::vector<std::string> words{runner_path(web ? "web/sched-run" : "sched-run").string()};
  words.insert(words.end(), line.begin(), line.end());
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execv(pointers.front(), pointers.data());
  throw_errno("cannot start " + words.front());
}

}  // namespace sched::cli
