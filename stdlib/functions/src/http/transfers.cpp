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

struct Transfers::Transfer : std::enable_shared_from_this<Transfer> {
  Transfer(runtime::Step& its_step, const ast::HttpRequest& request) : step(its_step), message(step, request) {}

  /// On the reactor. False if it was over already.
  bool finish(runtime::StepResult result) {
    if (over.exchange(true)) return false;
    result.retryable = result.outcome == runtime::Outcome::ok || !message.accepted;
    step.finish(std::move(result));
    return true;
  }

  /// On the thread.
  void report(const Services& services, runtime::StepResult result) {
    services.mailbox->post([self = shared_from_this(), result = std::move(result)] { self->finish(result); });
  }

  runtime::Step& step;  ///< The reactor's, until it is over.
  std::atomic<bool> over = false;
  Message message;                   ///< The thread's, but for `accepted`.
  std::optional<Exchange> exchange;  ///< Made and destroyed on the thread.
};

/// The thread's side. The transfers share one cache of connections.
class Transfers::Worker {
 public:
  explicit Worker(const Services& services) : services_(services) {
    curl().multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, static_cast<long>(services.budget.leftovers));
    curl().multi_setopt(multi_.get(), CURLMOPT_MAX_TOTAL_CONNECTIONS, static_cast<long>(services.budget.processes));
  }

  ~Worker() {
    while (!begun_.empty()) drop(*begun_.extract(begun_.begin()).mapped());
  }

  /// Sends it, for the first time or again, unless it is over.
  void take(const std::shared_ptr<Transfer>& transfer) try {
    if (transfer->over) return drop(*transfer);
    Exchange& exchange = transfer->exchange ? *transfer->exchange : transfer->exchange.emplace(transfer->message);
    begun_[exchange.handle()] = transfer;
    exchange.prepare();
    if (const CURLMcode code = curl().multi_add_handle(multi_.get(), exchange.handle()); code != CURLM_OK) {
      throw std::runtime_error(curl().multi_strerror(code));
    }
  } catch (const std::exception& error) {
    finish(*transfer, runtime::StepResult::failure(error.what()));
  }

  /// Does all that can be done at once, then sleeps until there is more or `wake` rings.
  void work(const EventFd& wake) {
    if (std::chrono::steady_clock::now() >= resume_at_) {
      for (const auto& transfer : std::exchange(deferred_, {})) take(transfer);
    }
    int count = 0;
    curl().multi_perform(multi_.get(), &count);
    while (const CURLMsg* message = curl().multi_info_read(multi_.get(), &count)) {
      conclude(message->easy_handle, message->data.result);
    }
    curl_waitfd ringing{.fd = wake.descriptor(), .events = CURL_WAIT_POLLIN};
    const int timeout = deferred_.empty() ? std::numeric_limits<int>::max() : int{shortage_wait.count()};
    if (curl().multi_poll(multi_.get(), &ringing, 1, timeout, nullptr) != CURLM_OK) {
      std::this_thread::sleep_for(shortage_wait);
    }
  }

 private:
  void conclude(CURL* handle, CURLcode code) {
    curl().multi_remove_handle(multi_.get(), handle);
    const auto transfer = begun_.at(handle);
    if (code != CURLE_OK && !transfer->exchange->sent() && short_of_descriptors()) {
      if (deferred_.empty()) resume_at_ = std::chrono::steady_clock::now() + shortage_wait;
      deferred_.push_back(transfer);
      report_shortage(services_);
    } else if (auto result = transfer->exchange->conclude(code)) {
      finish(*transfer, std::move(*result));
    } else {
      take(transfer);
    }
  }

  void finish(Transfer& transfer, runtime::StepResult result) {
    drop(transfer);
    transfer.report(services_, std::move(result));
  }

  void drop(Transfer& transfer) {
    if (!transfer.exchange) return;
    curl().multi_remove_handle(multi_.get(), transfer.exchange->handle());
    begun_.erase(transfer.exchange->handle());
    transfer.exchange.reset();
  }

  const Services& services_;
  std::unique_ptr<CURLM, decltype(Libcurl::multi_cleanup)> multi_{start_libcurl(), curl().multi_cleanup};
  std::unordered_map<CURL*, std::shared_ptr<Transfer>> begun_;
  TransferList deferred_;  ///< They wait for descriptors.
  std::chrono::steady_clock::time_point resume_at_;
};

Transfers::~Transfers() {
  closed_ = true;
  wake_.ring();
}

std::unique_ptr<runtime::Work> Transfers::start(runtime::Step& step, const ast::HttpRequest& request) {
  // With CURLOPT_NOSIGNAL, a write to a closed TLS connection may raise SIGPIPE.
  if (!thread_.joinable()) thread_ = start_thread_without_signals([this] { serve(); });
  const auto transfer = std::make_shared<Transfer>(step, request);
  enqueue(transfer);
  return runtime::stopped_by([this, transfer](runtime::Run::Force) {
    if (transfer->finish(runtime::StepResult::failure({}))) enqueue(transfer);
  });
}

void Transfers::enqueue(std::shared_ptr<Transfer> transfer) {
  const std::scoped_lock lock{mutex_};
  if (queue_.empty()) wake_.ring();
  queue_.push_back(std::move(transfer));
}

Transfers::TransferList Transfers::take_queue() {
  const std::scoped_lock lock{mutex_};
  wake_.take();
  return std::exchange(queue_, {});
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
      if (short_of_descriptors()) continue;
      for (const auto& transfer : take_queue()) transfer->report(services_, runtime::StepResult::failure(error.what()));
      pollfd ringing{.fd = wake_.descriptor(), .events = POLLIN};
      if (!closed_) poll(&ringing, 1, -1);
    }
    if (!worker) std::this_thread::sleep_for(shortage_wait);
  }
  for (auto queue = take_queue(); !closed_; queue = take_queue()) {
    for (const auto& transfer : queue) worker->take(transfer);
    worker->work(wake_);
  }
}

}  // namespace sched::functions
