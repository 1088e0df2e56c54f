#include <map>
#include <random>
#include <string>

#include "sched/compact/flat_index.hpp"
#include "sched/compact/shared.hpp"
#include "sched/compact/small_text.hpp"
#include "support/catch.hpp"

using namespace sched;

TEST_CASE("An index agrees with a map through growth and erasure, however its hashes collide") {
  // Few distinct hashes make long clusters, and those near the top wrap around the table's end.
  const std::uint64_t distinct_hashes = GENERATE(1, 7, 1000);
  const auto hash = [&](std::uint32_t key) { return 0xFFFFFFFFU - ((key % distinct_hashes) * 4'000'000); };
  FlatIndex index;
  std::map<std::uint32_t, bool> held;
  std::mt19937 chance{1};
  for (int turn = 0; turn < 3000; ++turn) {
    const auto key = static_cast<std::uint32_t>(chance() % 200);
    const auto is_it = [key](std::uint32_t position) { return position == key; };
    REQUIRE(index.find(hash(key), is_it) == (held[key] ? std::optional{key} : std::nullopt));
    if (held[key] && chance() % 2 == 0) {
      index.erase(hash(key), key);
      held[key] = false;
    } else {
      REQUIRE(index.find_or_add(hash(key), held[key] ? 999 : key, is_it) == key);
      held[key] = true;
    }
    if (turn == 1000) index.reserve(500);
  }
}

TEST_CASE("A small text keeps any bytes of any length through copies and moves") {
  const std::size_t size = GENERATE(0, 1, 14, 15, 255, 70'000);
  std::string text(size, '\xFF');
  if (size > 1) text[1] = '\0';
  SmallText first{text};
  SmallText copy{"something long enough for the heap"};
  copy = first;
  const SmallText moved = std::move(first);
  CHECK(copy.string() == text);
  CHECK(moved.string() == text);
  CHECK(moved.empty() == (size == 0));
}

TEST_CASE("A shared value lives for as long as any owner, or any pointer to a part") {
  struct Whole {
    std::shared_ptr<int> witness;
    int part = 7;
  };
  auto witness = std::make_shared<int>();
  const std::weak_ptr<int> alive = witness;
  auto first = Shared<Whole>::make(std::move(witness));
  CHECK(first.alone());
  auto second = first;
  CHECK_FALSE(first.alone());
  auto part = second.share(second->part);
  first = nullptr;
  second = first;
  CHECK(*part == 7);
  CHECK_FALSE(alive.expired());
  part.reset();
  CHECK(alive.expired());
}
