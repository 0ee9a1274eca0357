#pragma once

#include <ferry/backend/driver.hpp>

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace ferry::inline FERRY_ABI::detail {

/// The emulated device's streams. Work runs as late as it may: on the thread that waits for it, and no more of it
/// than that wait needs. So a missing wait or a missing dependency shows every time.
class EmulatedStreams {
 public:
  using Work = std::function<void()>;

  EmulatedStreams() { streams_[nullptr] = std::make_shared<Stream>(); }

  StreamHandle create() {
    const std::lock_guard lock(mutex_);
    auto stream = std::make_shared<Stream>();
    streams_[stream.get()] = stream;
    return stream.get();
  }

  void destroy(StreamHandle stream) {
    wait(stream);
    const std::lock_guard lock(mutex_);
    streams_.erase(stream);
  }

  bool exists(StreamHandle stream) {
    const std::lock_guard lock(mutex_);
    return streams_.contains(stream);
  }

  void enqueue(StreamHandle stream, Work work) {
    const std::lock_guard lock(mutex_);
    push(*streams_.at(stream), {std::move(work), {}});
  }

  /// Keeps `resource` until all that is queued now has run.
  void hold(const std::shared_ptr<void>& resource) {
    const std::lock_guard lock(mutex_);
    for (auto& [handle, stream] : streams_) {
      if (stream->finished < stream->queued) push(*stream, {[resource] {}, {}});
    }
  }

  EventHandle create_event() {
    const std::lock_guard lock(mutex_);
    return &events_.emplace_back();
  }

  void record(EventHandle event, StreamHandle stream) {
    const std::lock_guard lock(mutex_);
    point_of(event) = end_of(streams_.at(stream));
  }

  void order_after(StreamHandle stream, EventHandle event) {
    const std::lock_guard lock(mutex_);
    push(*streams_.at(stream), {nullptr, point_of(event)});
  }

  bool reached(EventHandle event) {
    const std::lock_guard lock(mutex_);
    return point_of(event).reached();
  }

  void wait_event(EventHandle event) {
    std::unique_lock lock(mutex_);
    run_until(point_of(event), lock);
  }

  void wait(StreamHandle stream) {
    std::unique_lock lock(mutex_);
    if (const auto found = streams_.find(stream); found != streams_.end()) run_until(end_of(found->second), lock);
  }

  /// Runs every stream until at most `backlog` items are left on it. The order of the streams changes each time.
  void drain(std::uint64_t backlog) {
    std::unique_lock lock(mutex_);
    std::vector<Point> goals;
    for (auto& [handle, stream] : streams_) {
      if (stream->queued - stream->finished > backlog) goals.push_back({stream, stream->queued - backlog});
    }
    const std::size_t first = goals.empty() ? 0 : drains_++;
    for (std::size_t i = 0; i < goals.size(); ++i) run_until(goals[(first + i) % goals.size()], lock);
  }

  /// The first exception that queued work has thrown since the last call.
  std::exception_ptr take_error() {
    const std::lock_guard lock(mutex_);
    return std::exchange(error_, nullptr);
  }

 private:
  struct Stream;

  struct Point {
    std::shared_ptr<Stream> stream;
    std::uint64_t count = 0;

    [[nodiscard]] bool reached() const { return !stream || stream->finished >= count; }
  };

  struct Item {
    Work work;
    Point after;
  };

  struct Stream {
    std::deque<Item> items;
    std::uint64_t queued = 0;
    std::uint64_t finished = 0;
    bool running = false;
  };

  static Point& point_of(EventHandle event) { return *static_cast<Point*>(event); }
  static Point end_of(const std::shared_ptr<Stream>& stream) { return {stream, stream->queued}; }

  static void push(Stream& stream, Item item) {
    stream.items.push_back(std::move(item));
    ++stream.queued;
  }

  void run_until(const Point& goal, std::unique_lock<std::mutex>& lock) {
    std::vector<Point> goals{goal};
    while (!goals.empty()) {
      if (goals.back().reached()) {
        goals.pop_back();
      } else if (Stream& stream = *goals.back().stream; stream.running) {
        progress_.wait(lock);
      } else if (!stream.items.front().after.reached()) {
        goals.push_back(stream.items.front().after);
      } else {
        run_next(stream, lock);
      }
    }
  }

  void run_next(Stream& stream, std::unique_lock<std::mutex>& lock) {
    Work work = std::move(stream.items.front().work);
    stream.items.pop_front();
    stream.running = true;
    lock.unlock();
    std::exception_ptr error;
    try {
      if (work) work();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (!error_) error_ = error;
    stream.running = false;
    ++stream.finished;
    progress_.notify_all();
    lock.unlock();
    work = nullptr;  // a body's destructor is user code, and may wait in turn
    lock.lock();
  }

  std::mutex mutex_;
  std::condition_variable progress_;
  std::map<StreamHandle, std::shared_ptr<Stream>> streams_;
  std::deque<Point> events_;
  std::exception_ptr error_;
  std::size_t drains_ = 0;
};

}  // namespace ferry::inline FERRY_ABI::detail
