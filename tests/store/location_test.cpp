#include "fixtures.hpp"

namespace sched::store_tests {

TEST_CASE("a location that is neither a file nor PostgreSQL is refused") {
  CHECK(failure([] { return store::open("mysql://me:secret@127.0.0.1/x"); }) ==
        "lasting: cannot keep state in mysql://me@127.0.0.1/x: expected a file, :memory: or a postgresql:// URL");
  CHECK(failure([] { return store::open_reader(""); }) == "lasting: the state's location is empty");
#ifndef SCHED_POSTGRESQL
  CHECK(failure([] { return store::open("postgresql://me:secret@127.0.0.1/x"); }) ==
        "lasting: cannot keep state in postgresql://me@127.0.0.1/x: this sched was built without PostgreSQL "
        "(install libpq-dev and configure with -DSCHED_POSTGRESQL=ON)");
#endif
}

}  // namespace sched::store_tests
