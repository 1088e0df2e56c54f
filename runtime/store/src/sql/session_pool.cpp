#include "sql/session_pool.hpp"

namespace sched::store {

void SessionPool::GiveBack::operator()(Session* session) const { pool->take_back(std::unique_ptr<Session>(session)); }

SessionPool::SessionPool(std::function<std::unique_ptr<Session>()> connect) : connect_(std::move(connect)) {
  idle_.reserve(most_sessions);
}

SessionPool::Loan SessionPool::borrow() {
  std::unique_ptr<Session> session;
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [this] { return lent_ < most_sessions; });
  ++lent_;
  if (!idle_.empty()) {
    session = std::move(idle_.back());
    idle_.pop_back();
  }
  lock.unlock();
  try {
    if (!session || !session->usable()) session = connect_();
  } catch (...) {
    take_back(nullptr);
    throw;
  }
  if (!session) take_back(nullptr);
  return {session.release(), GiveBack{this}};
}

void SessionPool::take_back(std::unique_ptr<Session> session) {
  const std::scoped_lock lock(mutex_);
  if (session) idle_.push_back(std::move(session));
  --lent_;
  returned_.notify_one();
}

}  // namespace sched::store
