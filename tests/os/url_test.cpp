#include "sched/os/url.hpp"

#include "support/catch.hpp"

namespace sched {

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
      {"postgresql://db/jobs", "postgresql://db/jobs"},
      {"postgresql://ann:pw@db:5432/jobs", "postgresql://ann@db:5432/jobs"},
      {"postgres://ann:p?w@x@db", "postgres://ann@db"},
      {"postgresql://[::1]:5432,db/jobs?password=p&w", "postgresql://[::1]:5432,db/jobs"},
      {"postgresql://ann:12/pw@db/jobs", "postgresql://ann@db/jobs"},
      {"postgresql://ann:p/w?x=y@db", "postgresql://"},
      {"postgresql://:pw@db/jobs?user=a@b", "postgresql://@db/jobs?user=a@b"},
      {"postgresql:///jobs?password=pw&host=/tmp&sslpassword=pw&pass%77ord=pw", "postgresql:///jobs?host=/tmp"},
      {"postgresql://db/jobs?scram_client_key=secret&sslkey=/key", "postgresql://db/jobs?sslkey=/key"},
      {"mysql://me:secret@db", "mysql://me@db"},
  }));
  CHECK(without_password(given) == shown);
}

}  // namespace sched
