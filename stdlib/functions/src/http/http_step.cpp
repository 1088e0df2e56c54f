#include "http/http_step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "http/message.hpp"
#include "http/transfers.hpp"

namespace sched::functions {
namespace {

using runtime::StepResult;

constexpr Duration request_timeout = std::chrono::minutes{5};
constexpr Duration socket_shortage_wait{50};
constexpr int most_redirects = 10;

/// A reply may echo the URL or a header, so none of it is kept.
std::size_t discard_reply(char* /*bytes*/, std::size_t size, std::size_t count, void* /*data*/) { return size * count; }

/// One request and the redirects after it. libcurl's own way of following them would carry most headers to any host.
class Exchange final : public runtime::Work {
 public:
  Exchange(const Services& services, Transfers& transfers, runtime::Step& step)
      : services_(services), transfers_(transfers), step_(step), message_(compose_message(step)) {
    if (!handle_) throw std::bad_alloc();
    const Task& task = *step.request().spec->task;
    configure();
    if (auto file = runtime::find_variable(*task.scope, "SSL_CERT_FILE"); file && !file->empty()) {
      trust((task.scope->folder / *file).c_str());
    } else if (const char* bundle = curl_version_info(CURLVERSION_NOW)->cainfo) {
      trust(bundle);
    }
    if (!task.action.options.timeout) {
      deadline_ = services.clock.after(request_timeout, [this] {
        finish({runtime::Outcome::timed_out, {}, "timed out after " + to_string(request_timeout)});
      });
    }
    send();
  }

  ~Exchange() override { transfers_.remove(handle_.get()); }

  void stop(runtime::Run::Force /*force*/) override { finish({}); }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(handle_.get(), option, value); code != CURLE_OK) {
      throw std::runtime_error(curl_easy_strerror(code));
    }
  }

  template <class Value>
  [[nodiscard]] Value info(CURLINFO what) const {
    Value value{};
    curl_easy_getinfo(handle_.get(), what, &value);
    return value;
  }

  void configure() {
    constexpr std::array<const char*, 4> methods{"GET", "POST", "PUT", "DELETE"};
    set(CURLOPT_CUSTOMREQUEST, methods.at(static_cast<std::size_t>(message_.method)));
    if (message_.body) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(message_.body->size()));
      set(CURLOPT_POSTFIELDS, message_.body->data());
    }
    set(CURLOPT_USERAGENT, "sched");
    set(CURLOPT_WRITEFUNCTION, &discard_reply);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_PREREQFUNCTION, &before_sending);
    set(CURLOPT_PREREQDATA, this);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    set(CURLOPT_QUICK_EXIT, 1L);  // Otherwise stopping a request waits, on the reactor, for its name lookup.
#endif
  }

  /// libcurl reads a bundle once for all connections only if it has no folder of certificates beside it.
  void trust(const char* bundle) {
    set(CURLOPT_CAINFO, bundle);
    curl_easy_setopt(handle_.get(), CURLOPT_CAPATH, nullptr);
  }

  /// libcurl sends a request again if a reused connection closes with no reply. The server may have acted on a post.
  static int before_sending(void* self, char* /*remote*/, char* /*local*/, int /*remote_port*/, int /*local_port*/) {
    auto& exchange = *static_cast<Exchange*>(self);
    const bool again = std::exchange(exchange.sent_, true);
    return again && exchange.message_.method == ast::Method::post ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
  }

  void add_header(const std::string& line) {
    curl_slist* list = curl_slist_append(headers_.get(), line.c_str());
    if (list == nullptr) throw std::bad_alloc();
    if (!headers_) headers_.reset(list);
  }

  void send() {
    headers_.reset();
    std::ranges::for_each(message_.headers, [this](const std::string& line) { add_header(line); });
    const auto names_type = [](std::string_view line) {
      return same_name(line.substr(0, line.find_first_of(":;")), "Content-Type");
    };
    if (message_.body) {
      add_header("Expect:");
      if (std::ranges::none_of(message_.headers, names_type)) add_header("Content-Type: " + message_.content_type);
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_URL, message_.url.c_str());
    sent_ = false;
    transfers_.add(handle_.get(), [this](CURLcode code) { guarded([&] { conclude(code); }); });
  }

  void guarded(const std::function<void()>& action) {
    try {
      action();
    } catch (const std::exception& error) {
      finish(StepResult::failure(error.what()));
    }
  }

  void conclude(CURLcode code) {
    if (code != CURLE_OK) return fail(code);
    const auto status = info<long>(CURLINFO_RESPONSE_CODE);
    const auto* location = info<const char*>(CURLINFO_REDIRECT_URL);
    if (status / 100 != 3 || location == nullptr) {
      return finish({status / 100 == 2 ? runtime::Outcome::ok : runtime::Outcome::failed, {}, fmt::format("HTTP {}", status)});
    }
    if (++redirects_ > most_redirects) throw std::runtime_error(fmt::format("more than {} redirects", most_redirects));
    redirect_message(message_, location);
    send();
  }

  /// libcurl's fuller messages quote the URL, so only its fixed ones are used.
  void fail(CURLcode code) {
    const auto cause = code == CURLE_COULDNT_CONNECT ? static_cast<int>(info<long>(CURLINFO_OS_ERRNO)) : 0;
    if (!sent_ && out_of_descriptors()) {
      resend_ = services_.real_clock->after(socket_shortage_wait, [this] { guarded([this] { send(); }); });
    } else if (cause != 0) {
      finish(StepResult::failure("cannot connect: " + std::generic_category().message(cause)));
    } else {
      finish(StepResult::failure(curl_easy_strerror(code == CURLE_ABORTED_BY_CALLBACK ? CURLE_GOT_NOTHING : code)));
    }
  }

  /// libcurl does not tell this cause from others. A name lookup and a connection need four.
  static bool out_of_descriptors() {
    std::array<runtime::Descriptor, 4> trial;
    for (runtime::Descriptor& one : trial) one = runtime::Descriptor{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    return !trial.back() && (errno == EMFILE || errno == ENFILE);
  }

  void finish(StepResult result) {
    transfers_.remove(handle_.get());
    deadline_.reset();
    resend_.reset();
    step_.finish(std::move(result));
  }

  const Services& services_;
  Transfers& transfers_;
  runtime::Step& step_;
  Message message_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, &curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), &curl_easy_cleanup};
  std::unique_ptr<runtime::Timer> deadline_;
  std::unique_ptr<runtime::Timer> resend_;
  int redirects_ = 0;
  bool sent_ = false;
};

}  // namespace

HttpSteps::HttpSteps(const Services& services) : services_(services) {}

HttpSteps::~HttpSteps() = default;

std::unique_ptr<runtime::Work> HttpSteps::start(runtime::Step& step) {
  if (!transfers_) transfers_ = std::make_unique<Transfers>(services_);
  return std::make_unique<Exchange>(services_, *transfers_, step);
}

}  // namespace sched::functions
