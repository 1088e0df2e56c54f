#include "http/transfers.hpp"

#include <sys/eventfd.h>

#include <cerrno>
#include <clocale>
#include <limits>
#include <system_error>
#include <unordered_map>

#include "http/exchange.hpp"

namespace sched::functions {
namespace {

/// How long to wait when descriptors or memory are short.
constexpr std::chrono::milliseconds shortage_wait{50};

CURLM* start_libcurl() {
  // libcurl reads a host's name in the thread's character set, to spell its accents for DNS.
  static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  uselocale(utf8);
  // Never undone: the host may use libcurl too, and a name lookup that was given up may still be going.
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  return started == CURLE_OK ? curl_multi_init() : nullptr;
}

}  // namespace

/// The thread's side. The transfers share one cache of connections.
class Transfers::Worker {
 public:
  explicit Worker(const Services& services) : mailbox_(*services.mailbox) {
    if (!multi_) return;
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, static_cast<long>(services.budget.leftovers));
    curl_multi_setopt(multi_.get(), CURLMOPT_MAX_TOTAL_CONNECTIONS, static_cast<long>(services.budget.processes));
  }

  ~Worker() {
    while (!going_.empty()) drop(going_.begin()->first);
  }

  /// False if libcurl could not start. Then every request fails.
  explicit operator bool() const { return multi_ != nullptr; }

  void follow(Instruction instruction) {
    const Id id = instruction.id;
    if (!instruction.message) return drop(id);
    going_[id].done = std::move(instruction.done);
    guarded(id, [&](Going& going) {
      if (!multi_) throw std::runtime_error("libcurl could not start");
      ids_.emplace(going.exchange.emplace(std::move(*instruction.message)).handle(), id);
      send(going);
    });
  }

  /// Does all that can be done at once, then sleeps until there is more or the bell rings.
  void work(const Descriptor& bell) {
    if (!deferred_.empty() && std::chrono::steady_clock::now() >= resume_at_) {
      for (const Id id : std::exchange(deferred_, {})) guarded(id, [this](Going& going) { send(going); });
    }
    int count = 0;
    curl_multi_perform(multi_.get(), &count);
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
      conclude(message->easy_handle, message->data.result);
    }
    curl_waitfd ringing{.fd = bell.get(), .events = CURL_WAIT_POLLIN};
    const int patience = deferred_.empty() ? std::numeric_limits<int>::max() : int{shortage_wait.count()};
    if (curl_multi_poll(multi_.get(), &ringing, 1, patience, nullptr) != CURLM_OK) {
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
    if (const CURLMcode code = curl_multi_add_handle(multi_.get(), going.exchange->handle()); code != CURLM_OK) {
      throw std::runtime_error(curl_multi_strerror(code));
    }
  }

  void conclude(CURL* handle, CURLcode code) {
    curl_multi_remove_handle(multi_.get(), handle);
    const Id id = ids_.at(handle);
    guarded(id, [&](Going& going) {
      if (going.exchange->found_no_room(code)) {
        if (deferred_.empty()) resume_at_ = std::chrono::steady_clock::now() + shortage_wait;
        deferred_.push_back(id);
      } else if (auto result = going.exchange->conclude(code)) {
        finish(id, std::move(*result));
      } else {
        send(going);
      }
    });
  }

  void finish(Id id, runtime::StepResult result) {
    mailbox_.post([done = std::move(going_.at(id).done), result = std::move(result)] { done(result); });
    drop(id);
  }

  void drop(Id id) {
    const auto dropped = going_.extract(id);
    if (!dropped || !dropped.mapped().exchange) return;
    curl_multi_remove_handle(multi_.get(), dropped.mapped().exchange->handle());
    ids_.erase(dropped.mapped().exchange->handle());
  }

  Mailbox& mailbox_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{start_libcurl(), &curl_multi_cleanup};
  std::unordered_map<Id, Going> going_;
  std::unordered_map<CURL*, Id> ids_;
  std::vector<Id> deferred_;  ///< They wait for descriptors.
  std::chrono::steady_clock::time_point resume_at_;
};

Transfers::Transfers(const Services& services) : services_(services), bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!bell_) throw std::system_error(errno, std::generic_category(), "libcurl could not start");
  // With CURLOPT_NOSIGNAL, a write to a closed TLS connection may raise SIGPIPE.
  thread_ = start_thread_without_signals([this] { serve(); });
}

Transfers::~Transfers() {
  {
    const std::scoped_lock lock{mutex_};
    closed_ = true;
  }
  eventfd_write(bell_.get(), 1);
  thread_.join();
}

Transfers::Id Transfers::start(Message message, Done done) {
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
  if (!rung) eventfd_write(bell_.get(), 1);
}

void Transfers::serve() {
  std::optional<Worker> worker;
  for (;;) {
    if (!worker || !*worker) worker.emplace(services_);
    eventfd_t rings = 0;
    eventfd_read(bell_.get(), &rings);
    std::unique_lock lock{mutex_};
    if (closed_) return;
    auto instructions = std::exchange(instructions_, {});
    lock.unlock();
    for (Instruction& instruction : instructions) worker->follow(std::move(instruction));
    worker->work(bell_);
  }
}

}  // namespace sched::functions
