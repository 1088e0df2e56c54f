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

class FileWaits::Wait final : public runtime::Work {
 public:
  Wait(FileWaits& owner, Awaited awaited) : owner_(owner) {
    const std::scoped_lock lock{owner_.mutex_};
    place_ = owner_.awaited_.insert(owner_.awaited_.end(), std::make_shared<Awaited>(std::move(awaited)));
    owner_.watch_->poke();
  }

  ~Wait() override {
    (*place_)->step = nullptr;
    const std::scoped_lock lock{owner_.mutex_};
    owner_.awaited_.erase(place_);
    owner_.watch_->poke();
  }

  void stop(runtime::Run::Force /*force*/) override {
    runtime::Step* step = std::exchange((*place_)->step, nullptr);
    if (step != nullptr) step->finish(runtime::StepResult::failure("the file had not come, or was being written"));
  }

 private:
  FileWaits& owner_;
  std::list<std::shared_ptr<Awaited>>::iterator place_;
};

std::unique_ptr<runtime::Work> FileWaits::start(runtime::Step& step, std::filesystem::path file) {
  if (!watch_) {
    const auto files = [this] {
      FileWatch::Paths paths;
      for (const auto& awaited : all()) paths.push_back(awaited->file);
      return paths;
    };
    const auto warn = [this](const std::string& cause) {
      services_.mailbox->post([this, message = "'wait' looks for its files twice a second: " + cause] {
        if (log_) log_({.kind = runtime::Event::Kind::warning, .at = services_.clock.now(), .message = message});
      });
    };
    watch_.emplace(
        FileWatch::Subject{files, {}, [this](FileWatch& watch) { check(watch); }, warn, FileWatch::Interest::arrivals});
  }
  return std::make_unique<Wait>(*this, Awaited{std::move(file), &step, step.request().account});
}

std::vector<std::shared_ptr<FileWaits::Awaited>> FileWaits::all() const {
  const std::scoped_lock lock{mutex_};
  return {awaited_.begin(), awaited_.end()};
}

void FileWaits::check(FileWatch& watch) const {
  for (const auto& awaited : all()) {
    if (!has_come(watch, awaited->file, awaited->account.get())) continue;
    services_.mailbox->post([awaited] {
      if (runtime::Step* step = std::exchange(awaited->step, nullptr)) step->finish({});
    });
  }
}

}  // namespace sched::functions
