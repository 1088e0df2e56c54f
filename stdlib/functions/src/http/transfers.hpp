// libcurl's multi interface, driven by the reactor.
#pragma once

#include <curl/curl.h>

#include <unordered_map>

#include "sched/runtime/descriptor.hpp"
#include "services.hpp"

namespace sched::functions {

/// The transfers share one cache of connections.
class Transfers {
 public:
  /// Throws std::runtime_error if libcurl cannot start.
  explicit Transfers(const Services& services);
  ~Transfers();

  /// `done` is called once the handle has been removed again, and never from inside `add`.
  void add(CURL* handle, std::function<void(CURLcode)> done);
  /// Does nothing if it is not there.
  void remove(CURL* handle);

 private:
  struct Socket {
    Socket(runtime::Reactor& reactor, curl_socket_t socket) : watch(reactor, socket) {}
    runtime::Watch watch;
    int wanted = 0;   ///< CURL_POLL_IN and CURL_POLL_OUT.
    int awaited = 0;  ///< The same.
  };

  static int on_socket(CURL* handle, curl_socket_t socket, int what, void* self, void* assigned);
  static int on_timer(CURLM* multi, long milliseconds, void* self);
  void await(curl_socket_t socket);
  void act(curl_socket_t socket, int events);

  const Services& services_;
  CURLM* multi_ = nullptr;
  std::unordered_map<CURL*, std::function<void(CURLcode)>> going_;
  std::unordered_map<curl_socket_t, Socket> sockets_;
  std::unique_ptr<runtime::Timer> timer_;
};

}  // namespace sched::functions
