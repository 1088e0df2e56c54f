#include <curl/curlver.h>
#include <httplib.h>

#include <csignal>
#include <set>
#include <thread>

#include "functions/rig.hpp"

namespace sched::testing {
namespace {

/// Answers `/N` with the status N, and with a redirect if the query has `to`.
class LoopbackServer {
 public:
  LoopbackServer() {
    const auto answer = [this](const httplib::Request& request, httplib::Response& response) {
      const std::scoped_lock lock{mutex_};
      seen_ += fmt::format("{} {}", request.method, request.target.substr(0, request.target.find("?to=")));
      for (const char* name : {"X-Key", "Authorization", "Content-Type"}) {
        if (request.has_header(name)) seen_ += fmt::format(" [{}]", request.get_header_value(name));
      }
      seen_ += request.body.empty() ? "\n" : " " + request.body + "\n";
      ports_.insert(request.remote_port);
      response.status = std::stoi(request.path.substr(1));
      if (request.has_param("to")) response.set_header("Location", request.get_param_value("to"));
      if (response.status == 399) response.set_header("Location", request.target);
      if (response.status != 204) response.set_content(request.target, "text/plain");
    };
    server_.Get("/drip", [this](const httplib::Request&, httplib::Response& response) {
      response.set_chunked_content_provider("text/plain", [this](std::size_t, httplib::DataSink& sink) {
        dripping = true;
        return sink.write("x", 1);
      });
    });
    server_.Post("/(cut|slow)", [this, answer](const httplib::Request& request, httplib::Response& response) {
      httplib::Request counted = request;
      counted.path = "/204";
      answer(counted, response);
      response.status = 200;
      response.set_chunked_content_provider(
          "text/plain", [this, slow = request.path == "/slow"](std::size_t sent, httplib::DataSink& sink) {
            dripping = sent > 32'000'000;  // More than a socket holds, so the head has been read.
            return sink.write(std::string(4096, 'x').data(), 4096) && slow;
          });
    });
    server_.Get(".*", answer).Post(".*", answer).Put(".*", answer).Delete(".*", answer);
    server_.set_tcp_nodelay(true);
    host = fmt::format("127.0.0.1:{}", server_.bind_to_any_port("127.0.0.1"));
    thread_ = std::thread{[this] { server_.listen_after_bind(); }};
    while (!server_.is_running()) std::this_thread::yield();
  }
  ~LoopbackServer() {
    server_.stop();
    thread_.join();
  }

  std::string seen() {
    const std::scoped_lock lock{mutex_};
    return std::exchange(seen_, {});
  }
  std::size_t connections() {
    const std::scoped_lock lock{mutex_};
    return ports_.size();
  }

  std::string host;
  std::atomic<bool> dripping = false;

 private:
  httplib::Server server_;
  std::thread thread_;
  std::mutex mutex_;
  std::string seen_;
  std::set<int> ports_;
};

struct TwoServers {
  TwoServers() { setenv("no_proxy", "*", 1); }
  LoopbackServer here;
  LoopbackServer there;
};

struct HttpRig : TwoServers, LibraryRig {
  [[nodiscard]] std::string fill(std::string text) const {
    for (const auto& [mark, host] : {std::pair{std::string{"HERE"}, here.host}, {"THERE", there.host}}) {
      for (auto at = text.find("@" + mark); at != std::string::npos; at = text.find("@" + mark)) {
        text.replace(at, mark.size() + 1, host);
      }
    }
    return text;
  }
};

}  // namespace

TEST_CASE_METHOD(HttpRig, "what a request sends, and where redirects take it") {
  preamble = fill(
      "env KEY \"secret\"\nenv HOOK \"http://@HERE/500?secret\"\n"
      "env SPACED \"http://@HERE/200/a b%2Fc?d=%2F+e\"");
  const std::string failed = "failed: get http://@HERE: ";
  const std::vector<std::array<std::string, 4>> rows{
      {"http://@HERE/200", "GET /200\n", "", "ok"},
      {R"(http://@HERE/204?a=%2F#b with [x: "a&b= é" n: 3])", "GET /204?a=%2F&x=a%26b%3D%20%C3%A9&n=3\n", "", "ok"},
      {"get env SPACED", "GET /200/a%20b%2Fc?d=%2F+e\n", "", "ok"},
      {"get env SCHED_TEST_UNSET", "", "",
       "failed: get env SCHED_TEST_UNSET: the variable SCHED_TEST_UNSET is not set"},
      {R"(post http://@HERE/201 with [x: "\"" n: 3])",
       R"(POST /201 [application/json] {"x":"\"","n":3})"
       "\n",
       "", "ok"},
      {R"(put http://@HERE/200 "text" with [n: 3])", "PUT /200?n=3 [text/plain; charset=utf-8] text\n", "", "ok"},
      {R"(post http://@HERE/200 "[1]")", "POST /200 [application/json] [1]\n", "", "ok"},
      {R"(post http://@HERE/200 "a,b" header "content-type" "text/csv")", "POST /200 [text/csv] a,b\n", "", "ok"},
      {R"(delete http://@HERE/200 header "X-Key" env KEY with [n: 3])", "DELETE /200?n=3 [secret]\n", "", "ok"},
      {"http://me:secret@@HERE/404/secret?secret", "GET /404/secret?secret [Basic bWU6c2VjcmV0]\n", "",
       failed + "HTTP 404"},
      {"get env HOOK", "GET /500?secret\n", "", "failed: get env HOOK: HTTP 500"},
      {"http://@HERE/302", "GET /302\n", "", failed + "HTTP 302"},
      {R"(get http://@HERE/200 header "X-Key" :x with [x: "a\nEvil: secret"])", "", "",
       failed + "the value of the header X-Key holds a line break or a NUL byte"},
      {R"(get :x with [x: "file:///secret"])", "", "", "failed: get :x: the URL is neither http nor https"},
      {R"(post http://@HERE/303?to=/200 "b" header "X-Key" "k")",
       "POST /303 [k] [text/plain; charset=utf-8] b\nGET /200 [k]\n", "", "ok"},
      {"http://a:b@@HERE/301?to=http://@HERE/200", "GET /301 [Basic YTpi]\nGET /200 [Basic YTpi]\n", "", "ok"},
      {R"(get http://a:b@@HERE/307?to=//@THERE/200 header "X-Key" "k")", "GET /307 [k] [Basic YTpi]\n", "GET /200\n",
       "ok"},
      {"http://@HERE/302?to=ftp://@THERE/secret", "GET /302\n", "",
       failed + "the target of a redirect is neither http nor https"},
  };
  for (const auto& [action, seen_here, seen_there, outcome] : rows) {
    CAPTURE(action);
    const auto result = run(fill(action));
    CHECK(summary(result) == fill(outcome));
    CHECK(here.seen() == seen_here);
    CHECK(there.seen() == seen_there);
    CHECK((result.output + result.steps.at(0).step + result.steps.at(0).detail).find("secret") == std::string::npos);
  }
  CHECK(summary(run(fill("http://@HERE/399"))) == fill(failed + "more than 10 redirects"));
}

TEST_CASE_METHOD(HttpRig, "a post, put or delete is sent again only where the server asks for that") {
  const std::string refused = ": the redirect is not followed, since ";
  const std::string unasked = refused + "only 307 and 308 ask for the request to be sent again";
  const std::vector<std::array<std::string, 4>> rows{
      {"delete http://@HERE/307?to=/200", "DELETE /307\nDELETE /200\n", "", "ok"},
      {"put http://@HERE/308?to=/200", "PUT /308 [application/json] {}\nPUT /200 [application/json] {}\n", "", "ok"},
      {"delete http://@HERE/303?to=//@THERE/200", "DELETE /303\n", "GET /200\n", "ok"},
      {"delete http://@HERE/303?to=/500", "DELETE /303\nGET /500\n", "", "failed: delete http://@HERE: HTTP 500"},
      {"delete http://@HERE/301?to=/200", "DELETE /301\n", "", "failed: delete http://@HERE: HTTP 301" + unasked},
      {"delete http://@HERE/302?to=https://@THERE/200", "DELETE /302\n", "",
       "failed: delete http://@HERE: HTTP 302" + unasked},
      {"delete http://@HERE/307?to=//@THERE/200", "DELETE /307\n", "",
       "failed: delete http://@HERE: HTTP 307" + refused + "it would send the request to another host, port or scheme"},
      {"delete http://@HERE/302", "DELETE /302\n", "", "failed: delete http://@HERE: HTTP 302"},
      {"post http://@HERE/cut", "POST /cut [application/json] {}\n", "", "ok"},
      {"delete http://@HERE/307?to=/500", "DELETE /307\nDELETE /500\nDELETE /307\nDELETE /500\n", "",
       "failed, attempt 2: delete http://@HERE: HTTP 500"},
      {"[delete http://@HERE/200 fail \"no\"]", "DELETE /200\n", "", "failed, attempt 2: fail: no"},
  };
  for (const auto& [action, seen_here, seen_there, outcome] : rows) {
    CAPTURE(action);
    CHECK(summary(finish(start(fill(action + " retry 1 after 1 ms")), 1ms)) == fill(outcome));
    CHECK(here.seen() == seen_here);
    CHECK(there.seen() == seen_there);
  }
}

TEST_CASE_METHOD(HttpRig, "a post that times out after its status has come is not tried again") {
  const auto started = start(fill("post http://@HERE/slow timeout 1 s retry 1"));
  until([this] { return here.dripping.load(); });
  clock.advance(1s);
  CHECK(summary(finish(started)) == "timed-out: timed out after 1 s");
}

TEST_CASE_METHOD(HttpRig, "a request goes on while the reactor is busy") {
  const auto started = start(fill("http://@HERE/200"));
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (here.connections() == 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  CHECK(here.seen() == "GET /200\n");
  CHECK(summary(finish(started)) == "ok");
}

// Older releases of libcurl would ask DNS for the name.
#if CURL_AT_LEAST_VERSION(7, 85, 0)
TEST_CASE_METHOD(HttpRig, "a host's name may have accents, whatever the locale") {
  CHECK(summary(run("get :x with [x: \"http://bücher.localhost" + here.host.substr(here.host.find(':')) + "/200\"]")) ==
        "ok");
}
#endif

TEST_CASE_METHOD(HttpRig, "requests share a connection") {
  CHECK(summary(run(fill("[get http://@HERE/200 post http://@HERE/200]"))) == "ok");
  CHECK(summary(run(fill("http://@HERE/200"))) == "ok");
  CHECK(here.connections() == 1);
}

TEST_CASE_METHOD(HttpRig, "a URL in a hook is told only the job, the due time and the outcome") {
  auto asked = request(fill(R"(fail with [key: "secret"] on-failure post http://@HERE/200)"));
  asked.hook = {Outcome::failed, "secret"};
  finish(start(asked));
  CHECK(here.seen() ==
        R"(POST /200 [application/json] {"job":"job","due":"2027-01-04T00:00:00+00:00","outcome":"failed"})"
        "\n");
}

TEST_CASE_METHOD(HttpRig, "a reply that never ends times out: after five minutes, or the job's own timeout") {
  const auto [option, limit] = GENERATE(table<std::string, Duration>({{"", 5min}, {" timeout 7 mn", 7min}}));
  const auto started = start(fill("http://@HERE/drip" + option));
  clock.advance(limit - 1ms);
  until([this] { return here.dripping.load(); });
  CHECK(!started->result);
  clock.advance(1ms);
  CHECK(started->result.value().outcome == Outcome::timed_out);
}

TEST_CASE_METHOD(HttpRig, "a result goes into a query only if it is declared as a param") {
  preamble = fill("ping: does [get http://@HERE/200]\nshow: func [id] [get http://@HERE/200]");
  const std::vector<std::array<std::string, 2>> rows{
      {"post http://@HERE/200 with [n: 3]", R"(POST /200 [application/json] {"n":3,"id":"7"})"},
      {"http://@HERE/200 with [n: 3]", "GET /200?n=3"},
      {R"(get http://@HERE/200 header "X-Key" :id)", "GET /200 [7]"},
      {R"(put http://@HERE/200 "text")", "PUT /200 [text/plain; charset=utf-8] text"},
      {"delete http://@HERE/200", "DELETE /200"},
      {"ping", "GET /200"},
      {"show", "GET /200?id=7"},
      {"show :id", "GET /200?id=7"},
      {R"(http://@HERE/200 with [id: "none"])", "GET /200?id=7"},
  };
  for (const auto& [action, seen] : rows) {
    CAPTURE(action);
    CHECK(summary(run(fill(R"(id: print "7" >> )" + action))) == "ok");
    CHECK(here.seen() == seen + "\n");
  }
}

}  // namespace sched::testing
