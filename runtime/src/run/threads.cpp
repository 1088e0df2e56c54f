#include "sched/runtime/threads.hpp"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <system_error>
#include <thread>

namespace sched::runtime {

void Mailbox::post(std::function<void()> handler) {
  const std::scoped_lock lock{mutex_};
  if (reactor_ == nullptr) return;
  reactor_->post([self = shared_from_this(), handler = std::move(handler)] {
    if (self->reactor_ != nullptr) handler();
  });
}

void Mailbox::close() {
  const std::scoped_lock lock{mutex_};
  reactor_ = nullptr;
}

/// While tasks are queued, one thread is on its way to them, and it calls the next before it starts its own. So a burst
/// of quick tasks makes few threads, and a slow task is in no other's way.
struct ThreadPool::State : std::enable_shared_from_this<State> {
  static constexpr std::size_t kept_idle = 2;
  static constexpr std::chrono::seconds spare_timeout{10};
  static constexpr std::chrono::milliseconds stall_time{10};

  /// With the lock held. If no thread can be made, those that there are will come in time.
  void call_thread() {
    if (thread_called || tasks.empty()) return;
    if (idle > 0) {
      wakeup.notify_one();
    } else {
      try {
        std::thread{[self = shared_from_this()] { self->serve(); }}.detach();
      } catch (const std::system_error&) {
        if (threads > 0) return;
        tasks.clear();
        throw;
      }
      ++threads;
    }
    thread_called = true;
  }

  void serve() {
    std::unique_lock lock{mutex};
    do {
      wait_for_turn(lock);
      thread_called = false;
      ++busy;
      while (!tasks.empty()) {
        auto task = std::move(tasks.front());
        tasks.pop_front();
        ++begun;
        call_thread();
        lock.unlock();
        task();
        task = nullptr;
        lock.lock();
      }
      --busy;
      freed.notify_all();
    } while (wait_for_task(lock));
    --threads;
    freed.notify_all();
  }

  void wait_for_turn(std::unique_lock<std::mutex>& lock) {
    for (std::size_t seen = begun; !freed.wait_for(lock, stall_time, [this] { return busy < width; }); seen = begun) {
      if (begun == seen) return;
    }
  }

  /// False if the thread should end.
  bool wait_for_task(std::unique_lock<std::mutex>& lock) {
    if (closed) return false;
    bool wanted = true;
    if (++idle <= kept_idle) {
      wakeup.wait(lock);
    } else {
      wanted = wakeup.wait_for(lock, spare_timeout) == std::cv_status::no_timeout || thread_called;
    }
    --idle;
    return wanted;
  }

  std::mutex mutex;
  std::condition_variable wakeup;
  std::condition_variable freed;  ///< A thread has run out of tasks, or ended.
  std::deque<std::function<void()>> tasks;
  std::size_t width = 0;
  std::size_t begun = 0;
  std::size_t busy = 0;
  std::size_t threads = 0;
  std::size_t idle = 0;
  bool thread_called = false;
  bool closed = false;
};

ThreadPool::ThreadPool(std::size_t width) : state_(std::make_shared<State>()) { state_->width = width; }

ThreadPool::~ThreadPool() {
  std::deque<std::function<void()>> dropped;
  std::unique_lock lock{state_->mutex};
  state_->closed = true;
  dropped.swap(state_->tasks);
  state_->wakeup.notify_all();
  state_->freed.wait_for(lock, std::chrono::seconds{1}, [this] { return state_->threads == 0; });
}

void ThreadPool::submit(std::function<void()> task) {
  const std::scoped_lock lock{state_->mutex};
  state_->tasks.push_back(std::move(task));
  state_->call_thread();
}

}  // namespace sched::runtime
