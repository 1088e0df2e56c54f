#include "http/exchange.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "sched/ast/limits.hpp"
#include "sched/os/account.hpp"
#include "sched/os/descriptor.hpp"

namespace sched::functions {
namespace {

constexpr int most_redirects = 10;

/// libcurl will open it with the scheduler's rights, and wait if it is a pipe. `access` would ask about root.
void check_certificates(const std::string& path, const Account& account) {
  const ActingAs acting{&account};
  const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) throw_errno("cannot read SSL_CERT_FILE");
  if (!S_ISREG(status.st_mode)) throw std::runtime_error("cannot read SSL_CERT_FILE: it is not a file");
}

}  // namespace

template <class Value>
void Exchange::set(CURLoption option, Value value) {
  if (const CURLcode code = curl().easy_setopt(handle(), option, value); code != CURLE_OK) {
    throw std::runtime_error(curl().easy_strerror(code));
  }
}

template <class Value>
Value Exchange::info(CURLINFO what) const {
  Value value{};
  curl().easy_getinfo(handle(), what, &value);
  return value;
}

Exchange::Exchange(Message& message) : message_(message) {
  if (!handle_) throw std::bad_alloc();
  complete_url(message_);
  set(CURLOPT_USERAGENT, "sched");
  set(CURLOPT_WRITEFUNCTION, &on_reply);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_HEADERFUNCTION, &on_header);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_PREREQFUNCTION, &before_sending);
  set(CURLOPT_PREREQDATA, this);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  set(CURLOPT_QUICK_EXIT, 1L);  // Otherwise stopping a request holds up the others until its name lookup ends.
#endif
  trust();
}

/// libcurl reads a bundle once for all connections only if it has no folder of certificates beside it.
void Exchange::trust() {
  // Asked once, since `curl_version_info` writes to static buffers.
  static const char* const system_bundle = curl().version_info(CURLVERSION_NOW)->cainfo;
  const char* bundle = message_.certificates.empty() ? system_bundle : message_.certificates.c_str();
  if (bundle == nullptr) return;
  if (message_.account) check_certificates(message_.certificates, *message_.account);
  set(CURLOPT_CAINFO, bundle);
  curl().easy_setopt(handle(), CURLOPT_CAPATH, nullptr);
}

/// libcurl sends a request again if a reused connection closes with no reply. The server may have acted on it.
int Exchange::before_sending(void* self, char* /*remote*/, char* /*local*/, int /*remote_port*/, int /*local_port*/) {
  auto& exchange = *static_cast<Exchange*>(self);
  const bool again = std::exchange(exchange.sent_, true);
  return again && exchange.message_.method != ast::Method::get ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

std::size_t Exchange::on_header(char* /*bytes*/, std::size_t size, std::size_t count, void* self) {
  const auto& exchange = *static_cast<Exchange*>(self);
  const auto status = exchange.info<long>(CURLINFO_RESPONSE_CODE);
  if (exchange.sent_ && exchange.message_.method != ast::Method::get && status >= 200 && status < 400) {
    exchange.message_.accepted = true;
  }
  return size * count;
}

/// A reply may echo the URL or a header, so none of it is kept unless a `name:` asks for it.
std::size_t Exchange::on_reply(char* bytes, std::size_t size, std::size_t count, void* self) {
  auto& exchange = *static_cast<Exchange*>(self);
  std::string& reply = exchange.reply_;
  const std::string_view part{bytes, size * count};
  if (!exchange.message_.keeps_reply) return part.size();
  if (reply.size() <= limits::result_bytes) {
    reply += part;
  } else if (const std::size_t more = part.find_first_not_of("\r\n"); more != std::string_view::npos) {
    reply.back() = part[more];  // Only closing line ends are free, and this shows that it is too long without them.
  }
  return part.size();
}

void Exchange::add_header(const std::string& line) {
  curl_slist* list = curl().slist_append(headers_.get(), line.c_str());
  if (list == nullptr) throw std::bad_alloc();
  if (!headers_) headers_.reset(list);
}

void Exchange::prepare() {
  headers_.reset();
  std::ranges::for_each(message_.headers, [this](const std::string& line) { add_header(line); });
  const auto names_type = [](std::string_view line) { return is_header(line, "Content-Type"); };
  constexpr std::array<const char*, 4> methods{"GET", "POST", "PUT", "DELETE"};
  set(CURLOPT_CUSTOMREQUEST, methods.at(static_cast<std::size_t>(message_.method)));
  set(CURLOPT_HTTPGET, 1L);  // Drops the body of the transfer before.
  if (message_.body) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(message_.body->size()));
    set(CURLOPT_POSTFIELDS, message_.body->data());
    add_header("Expect:");
    if (std::ranges::none_of(message_.headers, names_type)) add_header("Content-Type: " + message_.content_type);
  }
  set(CURLOPT_HTTPHEADER, headers_.get());
  set(CURLOPT_URL, message_.url.c_str());
  sent_ = false;
  reply_.clear();
}

std::optional<runtime::StepResult> Exchange::conclude(CURLcode code) try {
  using runtime::Outcome;
  const auto status = info<long>(CURLINFO_RESPONSE_CODE);
  // The status of a post, put or delete says that it was done, even if the rest of the reply is cut off.
  const bool done = message_.accepted && message_.method != ast::Method::get && status / 100 == 2;
  if (code != CURLE_OK && (!done || message_.keeps_reply)) return runtime::StepResult::failure(cause_of(code));
  const auto* location = info<const char*>(CURLINFO_REDIRECT_URL);
  if (status / 100 != 3 || location == nullptr) {
    return runtime::StepResult{.outcome = status / 100 == 2 ? Outcome::ok : Outcome::failed,
                               .detail = fmt::format("HTTP {}", status),
                               .reply = std::move(reply_)};
  }
  if (++redirects_ > most_redirects) throw std::runtime_error(fmt::format("more than {} redirects", most_redirects));
  redirect_message(message_, status, location);
  return std::nullopt;
} catch (const std::exception& refusal) {
  return runtime::StepResult::failure(refusal.what());
}

/// libcurl's fuller messages quote the URL, so only its fixed ones are used.
std::string Exchange::cause_of(CURLcode code) const {
  const auto cause = code == CURLE_COULDNT_CONNECT ? static_cast<int>(info<long>(CURLINFO_OS_ERRNO)) : 0;
  if (cause != 0) return "cannot connect: " + std::generic_category().message(cause);
  return curl().easy_strerror(code == CURLE_ABORTED_BY_CALLBACK ? CURLE_GOT_NOTHING : code);
}

}  // namespace sched::functions
