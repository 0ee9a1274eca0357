#pragma once

#include <sys/types.h>

#include <array>
#include <cstddef>
#include <functional>

#include "harness/measure.hpp"

namespace bench {

struct Outcome {
  Figure figure;
  std::array<char, 400> error{};  // Of fixed size, so that an outcome crosses a socket as bytes.

  [[nodiscard]] bool failed() const { return error[0] != '\0'; }
};

/// Runs `measure` here, and turns an exception into a failed outcome.
Outcome attempt(const std::function<Figure()>& measure);

/// Runs numbered tasks in a child process, which is replaced after any failure. A crash, a hang or a
/// device fault, which ruins its process's GPU context, then costs one figure and not the whole run.
/// The parent must never start the GPU runtime, which does not survive a fork.
class Worker {
 public:
  explicit Worker(std::function<Figure(std::size_t)> task);
  Worker(const Worker&) = delete;
  Worker(Worker&&) = delete;
  Worker& operator=(const Worker&) = delete;
  Worker& operator=(Worker&&) = delete;
  ~Worker();

  Outcome run(std::size_t number);

 private:
  /// Ends the child, if there is one, and returns its wait status. The next task starts another.
  int retire();
  void start();
  [[noreturn]] void serve(int socket) const;

  std::function<Figure(std::size_t)> task_;
  pid_t child_ = -1;
  int socket_ = -1;
};

}  // namespace bench
