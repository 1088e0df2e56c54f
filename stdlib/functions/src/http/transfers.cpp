#include "http/transfers.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <clocale>
#include <limits>
#include <system_error>
#include <unordered_map>

#include "http/exchange.hpp"
#include "sched/os/signals.hpp"
#include "sched/os/socket.hpp"

namespace sched::functions {
namespace {

/// How long to wait when descriptors or memory are short.
constexpr std::chrono::milliseconds shortage_wait{50};

/// Neither the loader nor libcurl tells this cause from others. A name lookup and a connection need four.
bool short_of_descriptors() {
  std::array<Descriptor, 4> trial;
  for (Descriptor& one : trial) one = open_socket(AF_UNIX);
  return !trial.back() && (errno == EMFILE || errno == ENFILE);
}

void report_shortage(const Services& services) {
  services.mailbox->post([&services] { services.report_shortage(std::generic_category().message(EMFILE)); });
}

CURLM* start_libcurl() {
  // libcurl reads a host's name in the thread's character set, to spell its accents for DNS.
  static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  uselocale(utf8);
  // Never undone: the host may use libcurl too, and a name lookup that was given up may still be going.
  static const CURLcode started = curl().global_init(CURL_GLOBAL_DEFAULT);
  CURLM* const multi = started == CURLE_OK ? curl().multi_init() : nullptr;
  if (multi == nullptr) throw std::runtime_error("libcurl could not start");
  return multi;
}

}  // namespace

/// The thread's side. The transfers share one cache of connections.
class Transfers::Worker {
 public:
  explicit Worker(const Services& services) : services_(services) {
    curl().multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, static_cast<long>(services.budget.leftovers));
    curl().multi_setopt(multi_.get(), CURLMOPT_MAX_TOTAL_CONNECTIONS, static_cast<long>(services.budget.processes));
  }

  ~Worker() {
    while (!going_.empty()) drop(going_.begin()->first);
  }

  void follow(Instruction instruction) {
    const Id id = instruction.id;
    if (!instruction.message) return drop(id);
    going_[id].done = std::move(instruction.done);
    guarded(id, [&](Going& going) {
      ids_.emplace(going.exchange.emplace(std::move(*instruction.message)).handle(), id);
      send(going);
    });
  }

  /// Does all that can be done at once, then sleeps until there is more or the bell rings.
  void work(const EventFd& bell) {
    if (!deferred_.empty() && std::chrono::steady_clock::now() >= resume_at_) {
      for (const Id id : std::exchange(deferred_, {})) guarded(id, [this](Going& going) { send(going); });
    }
    int count = 0;
    curl().multi_perform(multi_.get(), &count);
    while (const CURLMsg* message = curl().multi_info_read(multi_.get(), &count)) {
      conclude(message->easy_handle, message->data.result);
    }
    curl_waitfd ringing{.fd = bell.descriptor(), .events = CURL_WAIT_POLLIN};
    const int patience = deferred_.empty() ? std::numeric_limits<int>::max() : int{shortage_wait.count()};
    if (curl().multi_poll(multi_.get(), &ringing, 1, patience, nullptr) != CURLM_OK) {
      std::this_thread::sleep_for(shortage_wait);
    }
  }

 private:
  struct Going {
    std::optional<Exchange> exchange;
    Done done;
  };

  /// Does nothing if the request has been dropped.
  void guarded(Id id, const std::function<void(Going&)>& action) {
    try {
      if (const auto found = going_.find(id); found != going_.end()) action(found->second);
    } catch (const std::exception& error) {
      finish(id, runtime::StepResult::failure(error.what()));
    }
  }

  void send(Going& going) {
    going.exchange->prepare();
    if (const CURLMcode code = curl().multi_add_handle(multi_.get(), going.exchange->handle()); code != CURLM_OK) {
      throw std::runtime_error(curl().multi_strerror(code));
    }
  }

  void conclude(CURL* handle, CURLcode code) {
    curl().multi_remove_handle(multi_.get(), handle);
    const Id id = ids_.at(handle);
    guarded(id, [&](Going& going) {
      if (code != CURLE_OK && !going.exchange->sent() && short_of_descriptors()) {
        if (deferred_.empty()) resume_at_ = std::chrono::steady_clock::now() + shortage_wait;
        deferred_.push_back(id);
        report_shortage(services_);
      } else if (auto result = going.exchange->conclude(code)) {
        finish(id, std::move(*result));
      } else {
        send(going);
      }
    });
  }

  void finish(Id id, runtime::StepResult result) {
    services_.mailbox->post([done = std::move(going_.at(id).done), result = std::move(result)] { done(result); });
    drop(id);
  }

  void drop(Id id) {
    const auto dropped = going_.extract(id);
    if (!dropped || !dropped.mapped().exchange) return;
    curl().multi_remove_handle(multi_.get(), dropped.mapped().exchange->handle());
    ids_.erase(dropped.mapped().exchange->handle());
  }

  const Services& services_;
  std::unique_ptr<CURLM, decltype(Libcurl::multi_cleanup)> multi_{start_libcurl(), curl().multi_cleanup};
  std::unordered_map<Id, Going> going_;
  std::unordered_map<CURL*, Id> ids_;
  std::vector<Id> deferred_;  ///< They wait for descriptors.
  std::chrono::steady_clock::time_point resume_at_;
};

Transfers::Transfers(const Services& services) : services_(services) {}

Transfers::~Transfers() {
  closed_ = true;
  bell_.ring();
}

Transfers::Id Transfers::start(Message message, Done done) {
  // With CURLOPT_NOSIGNAL, a write to a closed TLS connection may raise SIGPIPE.
  if (!thread_.joinable()) thread_ = start_thread_without_signals([this] { serve(); });
  const Id id{++started_};
  instruct({id, std::move(message), std::move(done)});
  return id;
}

void Transfers::cancel(Id id) { instruct({.id = id}); }

void Transfers::instruct(Instruction instruction) {
  std::unique_lock lock{mutex_};
  const bool rung = !instructions_.empty();
  instructions_.push_back(std::move(instruction));
  lock.unlock();
  if (!rung) bell_.ring();
}

std::vector<Transfers::Instruction> Transfers::take_instructions() {
  bell_.take();
  const std::scoped_lock lock{mutex_};
  return std::exchange(instructions_, {});
}

void Transfers::serve() {
  std::optional<Worker> worker;
  while (!worker && !closed_) {
    try {
      if (short_of_descriptors()) {
        report_shortage(services_);
      } else {
        worker.emplace(services_);
      }
    } catch (const std::exception& error) {
      if (!short_of_descriptors()) refuse_requests(error.what());
    }
    if (!worker) std::this_thread::sleep_for(shortage_wait);
  }
  for (auto instructions = take_instructions(); !closed_; instructions = take_instructions()) {
    for (Instruction& instruction : instructions) worker->follow(std::move(instruction));
    worker->work(bell_);
  }
}

void Transfers::refuse_requests(const std::string& cause) {
  for (Instruction& instruction : take_instructions()) {
    if (!instruction.message) continue;
    services_.mailbox->post([done = std::move(instruction.done), cause] { done(runtime::StepResult::failure(cause)); });
  }
  pollfd ringing{.fd = bell_.descriptor(), .events = POLLIN};
  if (!closed_) poll(&ringing, 1, -1);
}

}  // namespace sched::functions
