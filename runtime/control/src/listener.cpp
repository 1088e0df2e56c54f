#include "sched/control/listener.hpp"

#include "sched/control/discovery.hpp"
#include "socket_server.hpp"

namespace sched::control {

struct Listener::Server {
  explicit Server(Service& service)
      : announcement{service.identity()},
        server{announcement.sockets(),
               {.delimiter = "\n",
                .most_bytes = most_request_bytes,
                .input_extends_timeout = true,
                .send_timeout = std::chrono::years{100},  // The client may be a pager.
                .most_clients = 512,
                .refusal = Closing{1, "the scheduler has too many clients; try again"}.line(),
                .admits = is_owner,
                .answer = [&service](Client& client) {
                  const std::string_view request = std::string_view{client.input}.substr(0, client.input.find('\n'));
                  const Sink send = [&client](std::string_view lines) { return client.send(lines); };
                  service.answer(request, send, client.stop.get_token());
                }}} {}

  Announcement announcement;
  SocketServer server;
};

Listener::Listener(Service& service) : server_{std::make_unique<Server>(service)} {}

Listener::~Listener() = default;

}  // namespace sched::control
