#include "harness/worker.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string>
#include <system_error>
#include <utility>

namespace bench {
namespace {

constexpr unsigned timeout_seconds = 30;

template <class T>
bool send_value(int socket, const T& value) {
  return send(socket, &value, sizeof value, MSG_NOSIGNAL) == static_cast<ssize_t>(sizeof value);
}

template <class T>
bool receive_value(int socket, T& value) {
  return recv(socket, &value, sizeof value, MSG_WAITALL) == static_cast<ssize_t>(sizeof value);
}

Outcome failure(const std::string& message) {
  Outcome outcome;
  (message.empty() ? "failed" : message).copy(outcome.error.data(), outcome.error.size() - 1);
  return outcome;
}

std::string cause_of_death(int status) {
  if (!WIFSIGNALED(status)) {
    return "the process exited with status " + std::to_string(WEXITSTATUS(status));
  }
  if (WTERMSIG(status) == SIGALRM) {
    return "no result after " + std::to_string(timeout_seconds) + " s";
  }
  return "the process died of signal " + std::to_string(WTERMSIG(status));
}

}  // namespace

Outcome attempt(const std::function<Figure()>& measure) {
  try {
    return {measure()};
  } catch (const std::exception& error) {
    return failure(error.what());
  }
}

Worker::Worker(std::function<Figure(std::size_t)> task) : task_(std::move(task)) {}

Worker::~Worker() { retire(); }

Outcome Worker::run(std::size_t number) {
  if (child_ < 0) {
    start();
  }
  Outcome outcome;
  if (!send_value(socket_, number) || !receive_value(socket_, outcome)) {
    return failure(cause_of_death(retire()));
  }
  if (outcome.failed()) {
    retire();
  }
  return outcome;
}

int Worker::retire() {
  int status = 0;
  if (child_ >= 0) {
    close(socket_);
    waitpid(std::exchange(child_, -1), &status, 0);
  }
  return status;
}

void Worker::start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  std::cout.flush();  // Or the child would print the buffer again.
  child_ = fork();
  if (child_ < 0) {
    throw std::system_error(errno, std::generic_category(), "fork");
  }
  if (child_ == 0) {
    close(ends[0]);
    serve(ends[1]);
  }
  close(ends[1]);
  socket_ = ends[0];
}

void Worker::serve(int socket) const {
  std::size_t number = 0;
  while (receive_value(socket, number)) {
    alarm(timeout_seconds);
    const Outcome outcome = attempt([&] { return task_(number); });
    alarm(0);
    std::cout.flush();
    if (!send_value(socket, outcome)) {
      break;
    }
  }
  std::_Exit(0);  // The exit handlers are the parent's.
}

}  // namespace bench
