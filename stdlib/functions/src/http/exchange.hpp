// One request and the redirects after it. libcurl's own way of following them would carry most headers to any host.
#pragma once

#include <memory>

#include "http/libcurl.hpp"
#include "http/message.hpp"

namespace sched::functions {

/// Lives on libcurl's thread. A std::exception from the constructor or `prepare` is the step's failure.
class Exchange {
 public:
  explicit Exchange(Message& message);
  Exchange(const Exchange&) = delete;

  [[nodiscard]] CURL* handle() const { return handle_.get(); }
  /// Readies the handle for its next transfer.
  void prepare();
  /// Whether the transfer got as far as sending.
  [[nodiscard]] bool sent() const { return sent_; }
  /// Nothing if a redirect calls for another transfer.
  [[nodiscard]] std::optional<runtime::StepResult> conclude(CURLcode code);

 private:
  template <class Value>
  void set(CURLoption option, Value value);
  template <class Value>
  [[nodiscard]] Value info(CURLINFO what) const;
  void trust();
  void add_header(const std::string& line);
  [[nodiscard]] std::string cause_of(CURLcode code) const;
  static std::size_t on_header(char* bytes, std::size_t size, std::size_t count, void* self);
  static std::size_t on_reply(char* bytes, std::size_t size, std::size_t count, void* self);
  static int before_sending(void* self, char* remote, char* local, int remote_port, int local_port);

  Message& message_;
  std::unique_ptr<curl_slist, decltype(Libcurl::slist_free_all)> headers_{nullptr, curl().slist_free_all};
  std::unique_ptr<CURL, decltype(Libcurl::easy_cleanup)> handle_{curl().easy_init(), curl().easy_cleanup};
  std::string reply_;
  int redirects_ = 0;
  bool sent_ = false;
};

}  // namespace sched::functions
