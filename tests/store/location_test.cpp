#include "fixtures.hpp"

namespace sched::store_tests {

TEST_CASE("a location is shown without its password") {
  const auto [given, shown] = GENERATE(table<std::string, std::string>({
      {"/var/lib/a:b@c.db", "/var/lib/a:b@c.db"},
      {"./x://a:b@c", "./x://a:b@c"},
      {"postgresql://", "postgresql://"},
      {"postgresql://db:5432,[::1]:5433/jobs", "postgresql://db:5432,[::1]:5433/jobs"},
      {"postgres://me:secret@db/jobs?sslmode=require", "postgres://me@db/jobs?sslmode=require"},
      {"postgresql://me:se@cr/e?t:@db/jobs", "postgresql://me@db/jobs"},
      {"postgresql://me:se?c=ret@db/jobs", "postgresql://me@db/jobs"},
      {"postgresql://me:s/e?c=ret@db/jobs", "postgresql://"},
      {"postgresql://db/jobs?password=se@cret&user=me@corp", "postgresql://db/jobs?user=me@corp"},
      {"postgresql://db/jobs?schema=a&sslpassword=se&cret", "postgresql://db/jobs?schema=a"},
      {"postgresql://db/jobs?%70assword=secret&Password=secret", "postgresql://db/jobs"},
      {"postgresql://db?password=se@cret", "postgresql://"},
      {"postgresql://db:5432?password=se@cret", "postgresql://"},
      {"mysql://me:secret@db", "mysql://me@db"},
  }));
  CHECK(store::without_password(given) == shown);
}

TEST_CASE("a location that is neither a file nor PostgreSQL is refused") {
  CHECK(failure([] { return store::open("mysql://me:secret@127.0.0.1/x"); }) ==
        "lasting: cannot keep state in mysql://me@127.0.0.1/x: expected a file, :memory: or a postgresql:// URL");
  CHECK(failure([] { return store::open_archive(""); }) == "lasting: the state's location is empty");
#ifndef SCHED_POSTGRESQL
  CHECK(failure([] { return store::open("postgresql://me:secret@127.0.0.1/x"); }) ==
        "lasting: cannot keep state in postgresql://me@127.0.0.1/x: this sched was built without PostgreSQL "
        "(install libpq-dev and configure with -DSCHED_POSTGRESQL=ON)");
#endif
}

}  // namespace sched::store_tests
