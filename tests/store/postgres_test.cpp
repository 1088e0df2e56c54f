#ifdef SCHED_POSTGRESQL

#include <libpq-fe.h>

#include <deque>
#include <future>
#include <semaphore>

#include "commit_cutter.hpp"
#include "sched/os/url.hpp"

namespace sched::store_tests {
namespace {

using Counts = std::vector<std::size_t>;

/// A scheduler that does with its rows what the loop does.
struct Member : Scheduler {
  using Scheduler::Scheduler;

  /// Whether any row came or went.
  bool follow(Batch batch = {.renew = true}) {
    const Update update = commit(std::move(batch));
    for (const JobRow& row : update.adopted) rows[row.id] = row;
    Ids going = update.revoked;
    for (const JobId id : going) rows.erase(id);
    for (std::size_t i = 0; i < update.surplus; ++i) going.push_back(rows.extract(rows.begin()).key());
    if (!going.empty()) commit({.released = going});
    return !going.empty() || !update.adopted.empty();
  }

  std::map<JobId, JobRow> rows;
};

struct Cluster {
  /// Runs SQL behind the store's back. Returns the first value that it selects.
  std::string sql(const std::string& script) const {
    PGconn* connection = PQconnectdb(server_url().c_str());
    PGresult* result = PQexec(connection, ("SET search_path = " + schema + "; " + script).c_str());
    const std::string error = PQresultErrorMessage(result);
    std::string value = PQntuples(result) > 0 ? PQgetvalue(result, 0, 0) : "";
    PQclear(result);
    PQfinish(connection);
    REQUIRE(error.empty());
    return value;
  }

  void expire_first_lease() const {
    sql("UPDATE sched_nodes SET until = now() - interval '1 s' WHERE since = (SELECT min(since) FROM sched_nodes)");
  }

  Member& join(std::vector<Offer> offers) {
    Member& member = members.emplace_back(url);
    member.follow({.offers = std::move(offers), .whole_plan = true});
    return member;
  }

  /// How many rows each has once none moves any more.
  Counts settle() {
    for (int round = 0, calm = 0; calm < 2; ++round) {
      REQUIRE(round < 8);
      ++calm;
      for (Member& member : members) calm = member.follow() ? 0 : calm;
    }
    Counts counts;
    std::set<JobId> seen;
    for (const Member& member : members) {
      counts.push_back(member.rows.size());
      for (const auto& [id, row] : member.rows) REQUIRE(seen.insert(id).second);
    }
    return counts;
  }

  /// Renews whenever there is news, until a command comes.
  static ForwardedCommand await_command(Scheduler& node) {
    std::counting_semaphore<> news(0);
    node.store->watch([&] { news.release(); });
    std::vector<ForwardedCommand> commands;
    while (commands.empty() && news.try_acquire_for(std::chrono::seconds(20))) commands = node.renew().commands;
    node.store->watch([] {});
    REQUIRE(commands.size() == 1);
    return commands[0];
  }

  [[nodiscard]] std::future<CommandResult> post(Command command, std::stop_token stop = {}) const {
    return std::async(std::launch::async, [this, command = std::move(command), stop = std::move(stop)] {
      return store::open_reader(url)->post(command, stop);
    });
  }

  std::string schema = new_schema();
  std::string url = server_url() + "?lease=60&schema=" + schema;
  std::string shown = without_password(url);
  std::deque<Member> members;
};

std::string first_commit(const std::string& url) {
  return failure([&] { return Scheduler(url).renew(); });
}

}  // namespace

TEST_CASE("a bad URL is refused at once, and its password is not shown") {
  const auto [rest, cause] = GENERATE(table<std::string, std::string>({
      {"me:secret@127.0.0.1:1/x?colour=red", "me@127.0.0.1:1/x?colour=red: invalid URI query parameter: \"colour\""},
      {"me:secret@127.0.0.1:port/x", ": its port is not a number, or it has a password that is not percent-encoded"},
      {"me:se@cret@127.0.0.1:1/x",
       "me@127.0.0.1:1/x: in a user, a password or a database's name, write @ as %40 and / as %2F"},
      {"me:se%cret@127.0.0.1:1/x",
       "me@127.0.0.1:1/x: a password needs percent-encoding (% as %25, & as %26), or a parameter has no value"},
      {"127.0.0.1:1/x?lease=1", "127.0.0.1:1/x?lease=1: lease is a number of seconds, from 2 to 3600"},
      {"127.0.0.1:1/x?schema=a;b", "127.0.0.1:1/x?schema=a;b: a schema's name is up to 63 of a-z, 0-9, _ and -"},
  }));
  const std::string url = "postgresql://" + rest;
  CHECK(failure([&] { return store::open(url); }) == "lasting: bad URL postgresql://" + cause);
}

TEST_CASE_METHOD(Cluster, "what will not mend by itself is a lasting error") {
  const std::string place = url.substr(url.find('@'), url.rfind('/') - url.find('@'));
  const std::string start = "lasting: cannot use postgresql://sched" + place;
  CHECK(first_commit("postgresql://sched:wrong" + place + "/postgres") ==
        start + "/postgres: password authentication failed for user \"sched\"");
  CHECK(first_commit("postgresql://sched" + place + "/postgres?passfile=/dev/null/none") ==
        start +
            "/postgres?passfile=/dev/null/none: the server wants a password: give it in ~/.pgpass, PGPASSWORD or the "
            "URL");
  CHECK(first_commit(server_url() + "2") == start + "/postgres2: database \"postgres2\" does not exist");
  CHECK(first_commit(server_url() + "?sslmode=maybe") ==
        start + "/postgres?sslmode=maybe: invalid sslmode value: \"maybe\"");

  Scheduler(url).load(plan(1));
  sql("UPDATE sched_plan SET version = 99");
  const std::string newer =
      "lasting: " + shown + " was written by a newer sched (state version 99; this one knows up to 3)";
  CHECK(first_commit(url) == newer);
  CHECK(failure([&] { return store::open_reader(url)->jobs(); }) == newer);
}

TEST_CASE_METHOD(Cluster, "a database that is away is a passing error, and the next commit connects again") {
  Scheduler one(url);
  JobRow row = one.adopt(offer("a"));
  CHECK(one.reader().jobs().size() == 1);
  const Batch batch{.changes = {claim(row)}};
  // NOLINTNEXTLINE(cert-env33-c)
  const auto control = [](const std::string& verb) {
    return std::system(("\"$SCHED_TEST_POSTGRES_CTL\" " + verb).c_str());
  };
  REQUIRE(control("stop") == 0);
  const std::string cause = failure([&] { return one.commit(batch); });
  REQUIRE(control("start") == 0);
  CHECK(cause == "passing: cannot use " + shown + ": Connection refused");
  CHECK(one.commit(batch).lost.empty());
  CHECK(one.reader().job("a")->progress == row.progress);
}

TEST_CASE_METHOD(Cluster, "the search path names the schema, and a reader does not create it") {
  const std::string by_path = server_url() + "?options=-csearch_path%3D" + schema + ",public";
  const auto reader = store::open_reader(by_path);
  CHECK((reader->jobs().empty() && reader->nodes().empty() && reader->history({}).empty()));
  CHECK(post({.job = "a"}).get().message == "no scheduler is running on " + shown);
  CHECK(sql("SELECT current_schema() IS NULL") == "t");

  Scheduler(by_path).load(plan(1));
  CHECK(reader->jobs().size() == 1);
  CHECK(sql("SELECT count(*) FROM sched_jobs") == "1");
  CHECK(Scheduler(server_url()).load(plan(2)).adopted.size() == 2);
  CHECK(sql("SELECT count(*) FROM public.sched_jobs") == "2");
}

TEST_CASE_METHOD(Cluster, "nodes that start together, edit and claim meet no error") {
  std::vector<std::future<std::string>> nodes;
  nodes.reserve(4);
  for (int i = 0; i < 4; ++i) {
    nodes.push_back(std::async(std::launch::async, [this] {
      return failure([&] {
        Member member(url);
        for (std::uint64_t round = 0; round < 12; ++round) {
          Batch batch{.renew = true};
          for (auto& [id, row] : member.rows) {
            if (row.progress.records > 0) batch.records.push_back(record(row, row.progress.records, Outcome::ok));
            batch.changes.push_back(claim(row));
          }
          if (round % 3 == 0) batch.offers = plan(200, round + 1);
          member.follow(std::move(batch));
        }
      });
    }));
  }
  for (auto& node : nodes) CHECK(node.get() == "no error");
  CHECK(sql("SELECT count(*) FROM sched_jobs") == "200");
}

TEST_CASE_METHOD(Cluster, "rows are spread evenly, and a node that goes leaves its share at once") {
  join(plan(90));
  join(plan(90));
  join(plan(90));
  CHECK(settle() == Counts{30, 30, 30});
  const std::vector<NodeStatus> nodes = members[0].reader().nodes();
  REQUIRE(nodes.size() == 3);
  CHECK(nodes[0].name.ends_with(':' + std::to_string(::getpid())));
  CHECK(nodes[0].jobs == 30);
  CHECK(members[0].reader().job("job0")->owner == nodes[0].name);

  JobRow theirs = members[1].rows.begin()->second;
  CHECK(members[0].commit({.changes = {claim(theirs)}}).lost == Ids{theirs.id});

  members.pop_back();
  CHECK(settle() == Counts{45, 45});

  Batch stop{.leaving = true};
  for (const auto& [id, row] : std::exchange(members[1].rows, {})) stop.released.push_back(id);
  members[1].commit(stop);
  CHECK(settle() == Counts{90, 0});
}

TEST_CASE_METHOD(Cluster, "in a rolling update a changed job is run only by nodes that have the change") {
  std::vector<Offer> edited = plan(90);
  std::ranges::copy(plan(70, 2), edited.begin());
  Member& old = join(plan(90));
  JobRow changed = old.rows.begin()->second;
  join(edited);
  CHECK(old.commit({.changes = {claim(changed)}}).lost == Ids{changed.id});
  CHECK(settle() == Counts{20, 70});

  old.follow({.offers = edited, .whole_plan = true});
  CHECK(settle() == Counts{45, 45});
  members[1].follow({.whole_plan = true});
  CHECK(old.renew().revoked.size() == 45);
}

TEST_CASE_METHOD(Cluster, "a job that left the plan as another came can come back") {
  Scheduler(url).load({offer("a"), offer("kept")});
  Scheduler one(url);
  one.load({offer("b"), offer("kept")});
  CHECK(sql("SELECT willing FROM sched_nodes WHERE NOT ended") == "t");
  CHECK(names(one.load({offer("a"), offer("b"), offer("kept")}).adopted) == Names{"a"});
  CHECK(names(one.reader().jobs()) == Names{"a", "b", "kept"});
}

TEST_CASE_METHOD(Cluster, "a node learns of more rows than it reads at once") {
  Scheduler(url).adopt(added("a"));
  // Only the last of them can be taken.
  sql(R"(INSERT INTO sched_jobs (id, timing, since, generation, revision, retired, key, name, added)
         SELECT n, timing, since, generation, revision, nullif(n, 20002), n::text::bytea, n::text::bytea, added
         FROM sched_jobs, generate_series(2, 20002) AS n;
         UPDATE sched_progress SET id = 20002)");
  CHECK(names(Scheduler(url).renew().adopted) == Names{"20002"});
}

TEST_CASE_METHOD(Cluster, "a node that has gone quiet is left no rows") {
  join(plan(10));
  Scheduler quiet(url);
  quiet.load(plan(10));
  CHECK(members[0].renew().surplus == 5);
  sql("UPDATE sched_nodes SET renewed = renewed - interval '31 s', until = until - interval '31 s'");
  CHECK(settle() == Counts{10});
}

TEST_CASE_METHOD(Cluster, "a job that another node starts over is revoked") {
  Scheduler one(url);
  Scheduler two(url);
  JobRow row = one.adopt(added("a"));
  one.commit({.changes = {claim(row)}});
  CHECK(two.commit({.offers = {added("a")}}).refused == Names{"a"});
  CHECK(two.commit({.offers = {added("a", 9, Offer::Mode::restart)}}).adopted.empty());
  const Update update = one.commit({.changes = {claim(row)}, .renew = true});
  CHECK((update.lost == Ids{row.id} && update.revoked == Ids{row.id}));
  one.commit({.released = {row.id}});
  CHECK(two.renew().adopted.at(0).progress == Progress{.hash = 7, .start = at(9), .last_due = at(9), .records = 1});
}

TEST_CASE_METHOD(Cluster, "when a lease runs out its runs are interrupted and its claims are lost") {
  Scheduler one(url);
  Scheduler two(url);
  JobRow row = one.adopt(offer("a"));
  one.commit({.changes = {claim(row)}});
  CHECK(two.load({offer("a")}).adopted.empty());
  expire_first_lease();

  JobRow stale = row;
  const Update late = one.commit({.changes = {claim(stale)}, .renew = true});
  CHECK((late.expired && late.lost == Ids{row.id} && late.adopted.empty()));
  const Update update = two.renew();
  CHECK(update.adopted.at(0).progress == row.progress);
  CHECK(lines(update.interrupted) == Names{"a:1 interrupted"});

  const Update back = one.commit({.rejoin = true, .renew = true});
  CHECK((!back.expired && back.adopted.empty() && !back.all_finished));
  Change finish = claim(row);
  finish.progress.finished = true;
  two.commit({.changes = {finish}});
  CHECK(one.renew().all_finished);
  CHECK(lines(two.commit({.rejoin = true, .renew = true}).interrupted) == Names{"a:2 interrupted"});
}

TEST_CASE_METHOD(Cluster, "a batch whose commit is cut off takes effect once") {
  CommitCutter proxy(url);
  Scheduler one(proxy.url);
  JobRow row = one.adopt(offer("a"));
  const Batch batch{.offers = {added("b")}, .changes = {claim(row)}};
  const bool heard = GENERATE(false, true);
  proxy.next = heard ? CommitCutter::Cut::before_the_client_hears : CommitCutter::Cut::before_the_server_hears;
  CHECK(failure([&] { return one.commit(batch); }) ==
        "passing: cannot use " + without_password(proxy.url) + ": the connection was lost");
  CHECK(sql("SELECT count(*) FROM sched_runs") == (heard ? "1" : "0"));

  SECTION("within the lease") {
    const Update update = one.commit(batch);
    CHECK((update.lost.empty() && update.refused.empty()));
    CHECK(names(update.adopted) == Names{"b"});
    CHECK(one.commit({.changes = {claim(row)}, .renew = true}).lost.empty());
    CHECK(sql("SELECT jobs FROM sched_nodes") == "2");
  }
  SECTION("after it") {
    expire_first_lease();
    const Update update = one.commit(batch);
    CHECK((update.expired && update.lost == Ids{row.id} && update.refused.empty() && update.adopted.empty()));
    CHECK(names(one.commit({.rejoin = true, .renew = true}).adopted) == Names{"a", "b"});
  }
}

TEST_CASE_METHOD(Cluster, "a node that goes silent in a transaction loses its locks") {
  CommitCutter proxy(url + "&lease=2");
  Scheduler one(proxy.url);
  one.load({});
  proxy.next = CommitCutter::Cut::unknown_to_the_server;
  CHECK(failure([&] { return one.load(plan(2)); }) != "no error");
  CHECK(names(Scheduler(url).load({offer("a")}).adopted) == Names{"a"});
  CHECK(sql("SELECT count(*) FROM sched_jobs") == "1");
}

TEST_CASE_METHOD(Cluster, "a command reaches the job's owner, and the reply its sender") {
  Scheduler one(url);
  Scheduler two(url);
  one.adopt(offer("a"));
  two.load({offer("a")});
  const Command command{Command::Kind::add, "A", added("").definition.added.unpack(), true, true};
  std::stop_source stop;
  std::future<CommandResult> answer = post(command, stop.get_token());
  while (sql("SELECT count(*) FROM sched_letters") == "0") std::this_thread::yield();
  CHECK(two.renew().commands.empty());
  const ForwardedCommand forwarded = await_command(one);
  CHECK(forwarded.command == command);
  CHECK(one.renew().commands.empty());

  SECTION("answered") {
    one.commit({.replies = {{forwarded.id,
                             {CommandResult::Status::refused,
                              "no",
                              {{.line = 4, .message = "why"}},
                              "a",
                              at(3),
                              "UTC",
                              2,
                              Outcome::ok}}}});
    const CommandResult got = answer.get();
    CHECK(std::tie(got.status, got.message, got.job, got.next, got.zone, got.run, got.outcome) ==
          std::tuple(CommandResult::Status::refused, "no", "a", at(3), "UTC", 2U, Outcome::ok));
    CHECK((got.reports.at(0).line == 4 && got.reports.at(0).message == "why"));
    CHECK(sql("SELECT count(*) FROM sched_letters") == "0");
  }
  SECTION("returned, as the job moves") {
    one.commit({.released = {one.reader().job("a")->id}, .returned = {forwarded.id}});
    CHECK(await_command(two).id == forwarded.id);
    two.commit({.replies = {{forwarded.id, {.job = "a"}}}});
    CHECK(answer.get().job == "a");
  }
  SECTION("its taker goes") {
    one.store.reset();
    CHECK(answer.get().message == "the node that took the request went away; it may have been carried out");
  }
  SECTION("its sender stops") {
    stop.request_stop();
    CHECK(failure([&] { return answer.get(); }) == "passing: cannot use " + shown + ": the scheduler is stopping");
  }
}

TEST_CASE_METHOD(Cluster, "a command for older nodes is packed as they read it") {
  Scheduler one(url);
  one.adopt(offer("a"));
  sql("UPDATE sched_plan SET version = 2");
  std::stop_source stop;
  [[maybe_unused]] const auto answer = post({.job = "a", .wait = true}, stop.get_token());
  while (sql("SELECT count(*) FROM sched_letters") == "0") std::this_thread::yield();
  stop.request_stop();
  CHECK(sql("SELECT encode(content, 'hex') FROM sched_letters") == "040161000000000001000000000000");
}

TEST_CASE("a carried run stays in its job's inbox until a change that wins takes it") {
  Scheduler node(server_url() + "?schema=" + new_schema());
  JobRow row = node.adopt(offer("a"));
  const Change change = claim(row);
  const InboxItem carried{.row = row.id, .run = {"a", at(5)}};
  CHECK(node.commit({.changes = {change}, .renew = true, .carried = {carried}}).inbox.empty());

  // From here on the change loses.
  const Update update = node.commit({.changes = {change}, .carried = {carried}, .lookups = {{"a"}}});
  REQUIRE(update.inbox.size() == 1);
  CHECK(update.looked_up.at(0).inbox.at(0).due == at(5));
  CHECK(node.commit({.changes = {change}, .renew = true, .received = update.inbox}).inbox.size() == 1);
  CHECK(node.commit({.changes = {claim(row)}, .renew = true, .received = update.inbox}).inbox.empty());
}

TEST_CASE_METHOD(Cluster, "a command for no job goes to any node, which hears of it") {
  Scheduler one(url);
  one.load({});
  std::future<CommandResult> answer = post({.job = "unknown"});
  one.commit({.replies = {{await_command(one).id, {.job = "unknown"}}}});
  CHECK(answer.get().job == "unknown");
}

}  // namespace sched::store_tests

#endif
