// One request and the redirects after it. libcurl's own way of following them would carry most headers to any host.
#pragma once

#include <curl/curl.h>

#include <memory>

#include "http/message.hpp"

namespace sched::functions {

/// Lives on libcurl's thread. Each member may throw a std::exception, which is then the step's failure.
class Exchange {
 public:
  explicit Exchange(Message message);
  Exchange(const Exchange&) = delete;

  [[nodiscard]] CURL* handle() const { return handle_.get(); }
  /// Readies the handle for its next transfer.
  void prepare();
  /// Whether the transfer failed before anything was sent, for want of descriptors.
  [[nodiscard]] bool found_no_room(CURLcode code) const;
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
  static int before_sending(void* self, char* remote, char* local, int remote_port, int local_port);

  Message message_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, &curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), &curl_easy_cleanup};
  int redirects_ = 0;
  bool sent_ = false;
};

}  // namespace sched::functions
