#include "sched/control/listener.hpp"

#include "request.hpp"
#include "socket_server.hpp"

namespace sched::control {
namespace {

/// After a line that is no request, there is no telling where the next one begins.
bool answer_line(Service& service, Client& client) {
  const std::size_t end = client.input.find('\n');
  const Sink send = [&client](std::string_view lines) { return client.send(lines); };
  const Dispatched dispatched =
      dispatch(service.view(), {.stop = client.stop.get_token()}, std::string_view{client.input}.substr(0, end), send);
  if (end == std::string::npos || dispatched.fault == Dispatched::Fault::garbled) return false;
  client.input.erase(0, end + 1);
  return true;
}

}  // namespace

Listener::Listener(Service& service) : announcement_{service.identity()} {
  Protocol protocol{.delimiter = "\n",
                    .most_bytes = most_request_bytes,
                    .input_extends_timeout = true,
                    .send_timeout = std::chrono::years{100},  // The client may be a pager.
                    .most_clients = 512,
                    .refusal = Closing{1, "the scheduler has too many clients; try again"}.line(),
                    .admits = is_owner,
                    .answer = [&service](Client& client) { return answer_line(service, client); }};
  server_ = std::make_unique<SocketServer>(announcement_.sockets(), std::move(protocol));
}

Listener::~Listener() = default;

}  // namespace sched::control
