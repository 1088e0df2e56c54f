// Walks over an action, and where its parts are.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "sched/ast/walk.hpp"
#include "texts.hpp"

namespace sched::plan {

/// Turns a tree's spans to places. A function of an earlier text has none here, so its call stands for all of it.
struct Site {
  std::uint32_t base = 0;
  std::optional<Span> call;
  [[nodiscard]] Span operator()(Span span) const { return call ? *call : place(span, base); }
};

/// Options that can join the tree of any job: each span is made portable, at the place that `place_of` gives it.
template <class PlaceOf>
std::shared_ptr<ast::Options> placed(ast::Options options, const PlaceOf& place_of) {
  const auto move = [&](auto& part) { part.span = portable(place_of(part.span)); };
  for (ast::Param& param : options.params) move(param.value);
  for (ast::Clause<std::string> pool : std::exchange(options.pools, {})) {
    move(pool);
    options.pools.push_back(std::move(pool));
  }
  for (ast::Box<ast::Step>* hook : {&options.on_failure, &options.on_success}) {
    if (!*hook) continue;
    ast::for_each_step(**hook, [&](ast::Step& step) {
      move(step);
      ast::for_each_value(step, move);
    });
  }
  return std::make_shared<ast::Options>(std::move(options));
}

}  // namespace sched::plan
