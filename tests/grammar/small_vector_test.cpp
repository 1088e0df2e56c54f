#include "small_vector.hpp"

#include <memory>

#include "support/catch.hpp"

namespace sched::grammar {

TEST_CASE("a small vector keeps its elements as it outgrows its room, and ends each once") {
  const int count = GENERATE(2, 3, 100);
  const auto shared = std::make_shared<int>();
  {
    SmallVector<std::pair<int, std::shared_ptr<int>>, 2> list;
    for (int n = 0; n < count; ++n) list.add(n, shared);
    CHECK(shared.use_count() == count + 1);
    CHECK(list.take_last().first == count - 1);
    list.erase(list.begin(), list.begin());
    CHECK(list[0].second == shared);
    list.erase(list.begin(), list.begin() + 1);
    CHECK(std::ssize(list) == count - 2);
    CHECK(shared.use_count() == count - 1);
    for (int n = 1; const auto& one : list) CHECK(one.first == n++);
  }
  CHECK(shared.use_count() == 1);
}

}  // namespace sched::grammar
