// The functions of libpq that sched calls.
#pragma once

#include <libpq-fe.h>

#include "sched/os/shared_library.hpp"

namespace sched::store::postgres {

struct Libpq : SharedLibrary {
  Libpq() : SharedLibrary(SCHED_LIBPQ) {}

  SCHED_IMPORT(PQ, clear);
  SCHED_IMPORT(PQ, connectPoll);
  SCHED_IMPORT(PQ, connectStartParams);
  SCHED_IMPORT(PQ, connectionNeedsPassword);
  SCHED_IMPORT(PQ, conninfo);
  SCHED_IMPORT(PQ, conninfoFree);
  SCHED_IMPORT(PQ, conninfoParse);
  SCHED_IMPORT(PQ, consumeInput);
  SCHED_IMPORT(PQ, errorMessage);
  SCHED_IMPORT(PQ, finish);
  SCHED_IMPORT(PQ, flush);
  SCHED_IMPORT(PQ, freemem);
  SCHED_IMPORT(PQ, getResult);
  SCHED_IMPORT(PQ, getlength);
  SCHED_IMPORT(PQ, getvalue);
  SCHED_IMPORT(PQ, isBusy);
  SCHED_IMPORT(PQ, notifies);
  SCHED_IMPORT(PQ, ntuples);
  SCHED_IMPORT(PQ, pingParams);
  SCHED_IMPORT(PQ, resultErrorField);
  SCHED_IMPORT(PQ, resultStatus);
  SCHED_IMPORT(PQ, sendQuery);
  SCHED_IMPORT(PQ, sendQueryParams);
  SCHED_IMPORT(PQ, setErrorVerbosity);
  SCHED_IMPORT(PQ, setNoticeProcessor);
  SCHED_IMPORT(PQ, setnonblocking);
  SCHED_IMPORT(PQ, socket);
  SCHED_IMPORT(PQ, status);
};

/// The first call loads the library, or throws LoadError.
[[nodiscard]] inline const Libpq& pq() {
  static const Libpq functions;
  return functions;
}

}  // namespace sched::store::postgres
