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

constexpr Duration request_timeout = std::chrono::minutes{5};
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

struct Transfers::Transfer {
  Transfer(const runtime::Step& step, const ast::HttpRequest& request) : message(step, request) {
    message.keeps_reply = step.is_named();
  }

  Message message;  ///< The thread's, but for `accepted`.
  std::atomic<bool> cancelled = false;
  std::function<void(runtime::StepResult)> done;  ///< The reactor's, and not called once it is cancelled.

  static void report(const Services& services, std::shared_ptr<Transfer> transfer, runtime::StepResult result) {
    services.mailbox->post([transfer = std::move(transfer), result = std::move(result)] {
      if (!transfer->cancelled.exchange(true)) transfer->done(result);
    });
  }
};

class Transfers::PendingRequest final : public runtime::Work {
 public:
  PendingRequest(Transfers& transfers, runtime::Step& step, const ast::HttpRequest& request)
      : transfers_(transfers), step_(step), transfer_(std::make_shared<Transfer>(step, request)) {
    if (!step.request().spec->task->action()->options.timeout) {
      deadline_ = transfers.services_.clock.after(request_timeout, [this] {
        finish({runtime::Outcome::timed_out, {}, "timed out after " + to_string(request_timeout)});
      });
    }
    transfer_->done = [this](runtime::StepResult result) { finish(std::move(result)); };
    transfers.enqueue(transfer_);
  }

  ~PendingRequest() override { cancel(); }

  void stop(runtime::Run::Force /*force*/) override { finish(runtime::StepResult::failure({})); }

 private:
  void cancel() {
    if (!transfer_->cancelled.exchange(true)) transfers_.enqueue(transfer_);
  }

  void finish(runtime::StepResult result) {
    cancel();
    deadline_.reset();
    result.retryable = result.outcome == runtime::Outcome::ok || !transfer_->message.accepted;
    step_.finish(std::move(result));
  }

  Transfers& transfers_;
  runtime::Step& step_;
  std::shared_ptr<Transfer> transfer_;
  std::unique_ptr<runtime::Timer> deadline_;
};

/// The thread's side. The transfers share one cache of connections.
class Transfers::Worker {
 public:
  explicit Worker(const Services& services) : services_(services) {
    curl().multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, static_cast<long>(services.budget.leftovers));
    curl().multi_setopt(multi_.get(), CURLMOPT_MAX_TOTAL_CONNECTIONS, static_cast<long>(services.budget.processes));
  }

  ~Worker() {
    while (!exchanges_.empty()) drop(exchanges_.begin()->first);
  }

  void take(const std::shared_ptr<Transfer>& transfer) {
    if (transfer->cancelled) return drop(transfer);
    guarded(transfer, [&] { send(transfer, exchanges_.try_emplace(transfer, transfer->message).first->second); });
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
  void guarded(const std::shared_ptr<Transfer>& transfer, const std::function<void()>& action) {
    try {
      action();
    } catch (const std::exception& error) {
      finish(transfer, runtime::StepResult::failure(error.what()));
    }
  }

  void send(const std::shared_ptr<Transfer>& transfer, Exchange& exchange) {
    exchange.prepare();
    sending_[exchange.handle()] = transfer;
    if (const CURLMcode code = curl().multi_add_handle(multi_.get(), exchange.handle()); code != CURLM_OK) {
      throw std::runtime_error(curl().multi_strerror(code));
    }
  }

  void conclude(CURL* handle, CURLcode code) {
    curl().multi_remove_handle(multi_.get(), handle);
    const auto transfer = sending_.at(handle);
    Exchange& exchange = exchanges_.at(transfer);
    guarded(transfer, [&] {
      if (code != CURLE_OK && !exchange.sent() && short_of_descriptors()) {
        if (deferred_.empty()) resume_at_ = std::chrono::steady_clock::now() + shortage_wait;
        deferred_.push_back(transfer);
        report_shortage(services_);
      } else if (auto result = exchange.conclude(code)) {
        finish(transfer, std::move(*result));
      } else {
        send(transfer, exchange);
      }
    });
  }

  void finish(const std::shared_ptr<Transfer>& transfer, runtime::StepResult result) {
    drop(transfer);
    Transfer::report(services_, transfer, std::move(result));
  }

  void drop(const std::shared_ptr<Transfer>& transfer) {
    const auto dropped = exchanges_.extract(transfer);
    if (!dropped) return;
    curl().multi_remove_handle(multi_.get(), dropped.mapped().handle());
    sending_.erase(dropped.mapped().handle());
  }

  const Services& services_;
  std::unique_ptr<CURLM, decltype(Libcurl::multi_cleanup)> multi_{start_libcurl(), curl().multi_cleanup};
  std::unordered_map<std::shared_ptr<Transfer>, Exchange> exchanges_;
  std::unordered_map<CURL*, std::shared_ptr<Transfer>> sending_;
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
  return std::make_unique<PendingRequest>(*this, step, request);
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
      for (auto& transfer : take_queue())
        Transfer::report(services_, std::move(transfer), runtime::StepResult::failure(error.what()));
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
