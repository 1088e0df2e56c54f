// A loopback server that answers every GET with 204, and prints its port.
#include <httplib.h>

#include <iostream>

int main() {
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(128); };
  server.set_keep_alive_max_count(1'000'000);
  server.set_tcp_nodelay(true);
  server.Get("/", [](const httplib::Request&, httplib::Response& response) { response.status = 204; });
  std::cout << server.bind_to_any_port("127.0.0.1") << '\n' << std::flush;
  return server.listen_after_bind() ? 0 : 1;
}
