#pragma once

#include <ferry/execution/host_span.hpp>
#include <ferry/execution/recording.hpp>

// Sends a body and its job to the host, to the device, or into a recording.

namespace ferry::inline FERRY_ABI::detail {

/// Where a loop may run: `host`, `device`, a `Space` or a `Queue`.
template <class Where>
concept Place = std::is_convertible_v<const Where&, Target>;

/// A place that is known to be on the device, so that no host loop is compiled for it.
struct DeviceTarget : Target {};

template <class Where>
inline constexpr bool may_need_host =
    !separate_memory ||
    !(std::is_same_v<Where, DeviceTag> || std::is_same_v<Where, Queue> || std::is_same_v<Where, DeviceTarget>);

/// A failure goes to the first thread that waits, so the thread that wants the results may not hear of it.
void launch_step(std::string_view name, Step& step, Captures& captures, std::span<std::byte> results);

/// Lets a loop into the runtime if it is being recorded, and refuses one that cannot be.
class LaunchScope {
 public:
  LaunchScope(std::string_view name, Target target, bool waits)
      : recording_(is_recording() ? &enter(name, target, waits) : nullptr) {}
  LaunchScope(const LaunchScope&) = delete;
  LaunchScope& operator=(const LaunchScope&) = delete;

  ~LaunchScope() {
    if (recording_ != nullptr) process_mode = Mode::hook;
  }

  [[nodiscard]] bool recording() const { return recording_ != nullptr; }

  /// Records `step`, or else launches it.
  void submit(std::string_view name, Step& step, Captures& captures, bool empty, std::span<std::byte> results) const;

 private:
  static Recording& enter(std::string_view name, Target target, bool waits);

  Recording* recording_;
};

inline namespace FERRY_COMPILER_ABI {

/// Whether a loop at this kind of place may need a device kernel.
template <class Where>
constexpr bool may_need_kernel() {
  constexpr bool needed = separate_memory && !std::is_same_v<Where, HostTag>;
  static_assert(can_launch || !needed,
                "ferry: a loop that may run on the device must be in a file that nvcc or hipcc compiles. "
                "Other files may use arrays, move them, and run loops on ferry::host");
  return needed && can_launch;
}

/// If there are `results`, the launch is waited for and fills them.
template <class Where, class Body, class Job>
void run_job(std::string_view name, const Where& where, const Body& body, const Job& job,
             std::span<std::byte> results = {}) {
  const Target target(where);
  const LaunchScope scope(name, target, !results.empty());
  if constexpr (may_need_kernel<Where>() || (!separate_memory && !std::is_same_v<Where, HostTag>)) {
    if (separate_memory ? target.space.is_device() : scope.recording()) {
      Captures captures(name, target);
      KernelStep<Body, Job> step(captures, body, job);
      return scope.submit(name, step, captures, job.empty(), results);
    }
  }
  if constexpr (may_need_host<Where>) {
    const HostSpan span(name);
    job.run_on_host(name, target, body, results.data());
  }
}

template <class Enqueue>
struct EnqueueJob {
  Index n;

  [[nodiscard]] bool empty() const { return n == 0; }

  template <class AnyKernel>
  Result enqueue(AnyKernel& kernel, const LaunchPlan& plan, PinnedPointer results) const {
    return Enqueue::run(kernel, plan, results);
  }
};

/// For work that is no loop, and cannot be recorded. `Enqueue::run(kernel, plan, results)` makes the raw launch.
template <class Enqueue, class Body>
void run_on_device(std::string_view name, Target target, Index n, const Body& body, std::span<std::byte> results) {
  Captures captures(name, target);
  KernelStep<Body, EnqueueJob<Enqueue>> step(captures, body, {n});
  if (n == 0) return captures.check_only();
  detail::launch_step(name, step, captures, results);
}

}  // namespace FERRY_COMPILER_ABI
}  // namespace ferry::inline FERRY_ABI::detail
