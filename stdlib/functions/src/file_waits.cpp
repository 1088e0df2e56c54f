#include "file_waits.hpp"

#include <system_error>
#include <utility>

#include "sched/os/account.hpp"

namespace sched::functions {
namespace {

/// To a user, a file that they could not find has not come.
bool has_come(FileWatch& watch, const std::filesystem::path& file, const Account* account) try {
  const ActingAs acting{account};
  return watch.is_complete(file);
} catch (const std::system_error&) {
  return false;
}

}  // namespace

std::unique_ptr<runtime::Work> FileWaits::start(runtime::Step& step, std::filesystem::path file) {
  if (!watch_) {
    const auto files = [this] {
      FileWatch::Paths paths;
      for (const auto& awaited : all()) paths.push_back(awaited->file);
      return paths;
    };
    const auto warn = [this](const std::string& cause) {
      services_.mailbox->post([this, cause] { services_.warn("'wait' looks for its files twice a second: " + cause); });
    };
    watch_.emplace(
        FileWatch::Subject{files, {}, [this](FileWatch& watch) { check(watch); }, warn, FileWatch::Interest::arrivals});
  }
  const auto awaited = std::make_shared<const Awaited>(Awaited{std::move(file), step, step.request().account});
  const std::scoped_lock lock{mutex_};
  awaited_.insert(awaited);
  watch_->poke();
  return runtime::stopped_by([this, awaited](runtime::Run::Force) {
    finish(awaited, runtime::StepResult::failure("the file had not come, or was being written"));
  });
}

void FileWaits::finish(const std::shared_ptr<const Awaited>& awaited, runtime::StepResult result) {
  if (const std::scoped_lock lock{mutex_}; awaited_.erase(awaited) == 0) return;
  watch_->poke();
  awaited->step.finish(std::move(result));
}

FileWaits::AwaitedSet FileWaits::all() const {
  const std::scoped_lock lock{mutex_};
  return awaited_;
}

void FileWaits::check(FileWatch& watch) {
  for (const auto& awaited : all()) {
    if (!has_come(watch, awaited->file, awaited->account.get())) continue;
    services_.mailbox->post([this, awaited] { finish(awaited, {}); });
  }
}

}  // namespace sched::functions
