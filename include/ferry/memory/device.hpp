#pragma once

#include <ferry/backend/select.hpp>
#include <ferry/core/error.hpp>

namespace ferry::inline FERRY_ABI::detail {

/// The process's one device. It starts at first use, and every call goes to it whichever device is current.
class Device {
 public:
  [[nodiscard]] bool started() const { return started_; }
  [[nodiscard]] bool usable() const { return started_ && !forked_; }
  [[nodiscard]] bool forked() const { return forked_; }
  [[nodiscard]] int index() const { return index_; }

  /// Null on the CPU back end.
  [[nodiscard]] Driver* driver() const { return driver_; }

  [[nodiscard]] std::size_t page_size() const {
    return driver_ != nullptr ? driver_->page_size() : static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  }

  /// Throws `DeviceError` if there is no device to use.
  FERRY_COLD void start() {
    if (forked_) fail<DeviceError>(fork_message);
    if (started_) return;
    const int count = count_devices();
    if (index_ < 0) check(driver_->current_device(index_), "asking for the current device");
    several_ = count > 1;
    started_ = true;
  }

  /// Whether `start()` would succeed. It leaves the choice of device open.
  [[nodiscard]] bool available() const {
    int count = 0;
    return !separate_memory || (!forked_ && (started_ || (driver_->device_count(count) && count > 0)));
  }

  FERRY_COLD void choose(int index) {
    if (started_ && index != index_) {
      fail("cannot choose device ", index, ": this process already uses device ", index_,
           ". Call set_device() before anything touches the device");
    }
    if (const int count = separate_memory ? count_devices() : 1; index < 0 || index >= count) {
      fail("cannot choose device ", index, ": the devices are numbered 0 to ", count - 1);
    }
    index_ = index;
  }

  void note_fork() { forked_ = started_; }

  /// Runs `action(driver)` with this device current, and leaves the caller's current device as it was.
  template <class Action>
  Result call(const Action& action) const {
    if (forked_) [[unlikely]] {
      return {Status::failed, fork_message};
    }
    const Current current(several_ ? driver_ : nullptr, index_);
    return action(*driver_);
  }

  static void check(Result result, const char* doing) {
    if (!result) [[unlikely]] {
      if (result.status == Status::out_of_memory) fail<OutOfMemory>(doing, " failed: ", result.text);
      fail<DeviceError>(doing, " failed: ", result.text);
    }
  }

 private:
  static constexpr const char* fork_message =
      "this process was forked from one that had already used the device, and cannot use it. Fork before the first "
      "use of the device, or exec in the child";

  class Current {
   public:
    Current(Driver* driver, int index) {
      if (driver != nullptr && driver->current_device(before_) && before_ != index && driver->set_device(index)) {
        driver_ = driver;
      }
    }
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current() {
      if (driver_ != nullptr) static_cast<void>(driver_->set_device(before_));
    }

   private:
    Driver* driver_ = nullptr;
    int before_ = 0;
  };

  [[nodiscard]] int count_devices() const {
    int count = 0;
    const Result result = driver_->device_count(count);
    if (!result || count == 0) {
      fail<DeviceError>("there is no usable GPU (", result ? "none was found" : result.text,
                        "). Run on a machine with one, or build with FERRY_BACKEND=EMULATED or CPU");
    }
    return count;
  }

  Driver* driver_ = make_driver();  // never freed, like the runtime that holds it
  int index_ = -1;
  bool started_ = false;
  bool several_ = false;
  bool forked_ = false;
};

}  // namespace ferry::inline FERRY_ABI::detail
