#include "http/transfers.hpp"

#include <system_error>

namespace sched::functions {

Transfers::Transfers(const Services& services) : services_(services) {
  // Never undone: the host may use libcurl too, and a name lookup that was given up may still be going.
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started == CURLE_OK) multi_ = curl_multi_init();
  if (multi_ == nullptr) throw std::runtime_error("libcurl could not start");
  curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, &on_socket);
  curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, &on_timer);
  curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, static_cast<long>(services.budget.leftovers));
  curl_multi_setopt(multi_, CURLMOPT_MAX_TOTAL_CONNECTIONS, static_cast<long>(services.budget.processes));
}

Transfers::~Transfers() { curl_multi_cleanup(multi_); }

void Transfers::add(CURL* handle, std::function<void(CURLcode)> done) {
  if (const CURLMcode code = curl_multi_add_handle(multi_, handle); code != CURLM_OK) {
    throw std::runtime_error(curl_multi_strerror(code));
  }
  going_.emplace(handle, std::move(done));
}

void Transfers::remove(CURL* handle) {
  if (going_.erase(handle) > 0) curl_multi_remove_handle(multi_, handle);
}

int Transfers::on_socket(CURL* /*handle*/, curl_socket_t socket, int what, void* self, void* /*assigned*/) {
  auto& transfers = *static_cast<Transfers*>(self);
  if (what == CURL_POLL_REMOVE) {
    transfers.sockets_.erase(socket);
    return 0;
  }
  try {
    transfers.sockets_.try_emplace(socket, transfers.services_.reactor, socket).first->second.wanted = what;
    transfers.await(socket);
  } catch (const std::system_error&) {
    // Returning -1 would abort every transfer; this one alone is left to its timeout.
    transfers.sockets_.erase(socket);
  }
  return 0;
}

int Transfers::on_timer(CURLM* /*multi*/, long milliseconds, void* self) {
  auto& transfers = *static_cast<Transfers*>(self);
  transfers.timer_.reset();
  if (milliseconds >= 0) {
    transfers.timer_ = transfers.services_.real_clock->after(Duration{milliseconds},
                                                             [&transfers] { transfers.act(CURL_SOCKET_TIMEOUT, 0); });
  }
  return 0;
}

void Transfers::await(curl_socket_t socket) {
  const auto found = sockets_.find(socket);
  if (found == sockets_.end()) return;
  Socket& entry = found->second;
  for (const int direction : {CURL_POLL_IN, CURL_POLL_OUT}) {
    if ((entry.wanted & ~entry.awaited & direction) == 0) continue;
    entry.awaited |= direction;
    const bool reading = direction == CURL_POLL_IN;
    entry.watch.wait(reading ? runtime::Watch::For::reading : runtime::Watch::For::writing, [=, this, &entry] {
      entry.awaited &= ~direction;
      if ((entry.wanted & direction) != 0) act(socket, reading ? CURL_CSELECT_IN : CURL_CSELECT_OUT);
      await(socket);
    });
  }
}

void Transfers::act(curl_socket_t socket, int events) {
  int count = 0;
  curl_multi_socket_action(multi_, socket, events, &count);
  // libcurl does not ask for a timer again if this one rang a hair before the time that it had in mind.
  if (long wait = -1; socket == CURL_SOCKET_TIMEOUT && curl_multi_timeout(multi_, &wait) == CURLM_OK) {
    on_timer(multi_, wait, this);
  }
  while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
    CURL* handle = message->easy_handle;
    const CURLcode code = message->data.result;
    const auto done = std::move(going_.at(handle));
    remove(handle);
    done(code);
  }
}

}  // namespace sched::functions
