// The real functions in a folder of their own. Timeouts are on the manual clock.
#pragma once

#include <fcntl.h>

#include <csignal>
#include <fstream>

#include "runner/rig.hpp"
#include "sched/functions/library.hpp"
#include "sched/os/descriptor.hpp"
#include "support/temporary_folder.hpp"

namespace sched::testing {

struct LibraryRig : RunnerRig {
  explicit LibraryRig(bool reap_orphans = false) {
    folder = temporary.path;
    const auto submit = [this](runtime::Command command, const std::function<void(runtime::CommandResult)>& answer) {
      commands.push_back(std::move(command));
      reactor.post([this, answer] { answer(command_result); });
    };
    library.emplace(reactor, clock, registry, output, functions::Library::Settings{submit, reap_orphans});
  }

  void define(const std::string& name, functions::HostFunction function) {
    library->define(name, std::move(function));
    function_names = library->host_functions();
  }

  void save(const std::string& name, const std::string& content, bool executable) const {
    using std::filesystem::perms;
    std::ofstream{folder / name} << content;
    permissions(folder / name, executable ? perms::owner_all : perms::owner_read);
  }

  /// While the result is open, others who open the file wait, as they would on a hung mount.
  [[nodiscard]] Descriptor hold_lease(const std::string& name) const {
    Descriptor file{open((folder / name).c_str(), O_RDONLY | O_CLOEXEC)};
    fcntl(file.get(), F_SETSIG, SIGURG);
    REQUIRE(fcntl(file.get(), F_SETLEASE, F_WRLCK) == 0);
    return file;
  }

  TemporaryFolder temporary;
  std::vector<runtime::Command> commands;
  runtime::CommandResult command_result;
  std::optional<functions::Library> library;
};

}  // namespace sched::testing
