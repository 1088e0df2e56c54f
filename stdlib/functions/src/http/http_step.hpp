// HTTP requests as steps.
#pragma once

#include "services.hpp"

namespace sched::functions {

class Transfers;

class HttpSteps {
 public:
  explicit HttpSteps(const Services& services);
  ~HttpSteps();

  [[nodiscard]] std::unique_ptr<runtime::Work> start(runtime::Step& step);

 private:
  const Services& services_;
  std::unique_ptr<Transfers> transfers_;  ///< Made by the first request.
};

}  // namespace sched::functions
