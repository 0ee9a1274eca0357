#pragma once

#include <ferry/transfer/launch.hpp>

// Runs a body on a device that has memory of its own.

namespace ferry::inline FERRY_ABI {
namespace detail {

/// Where a loop may run: `host`, `device`, a `Space` or a `Queue`.
template <class Where>
concept Place = std::is_convertible_v<const Where&, Target>;

template <class Where>
inline constexpr bool may_need_host =
    !separate_memory || !(std::is_same_v<Where, DeviceTag> || std::is_same_v<Where, Queue>);

inline void check_length(std::string_view name, Index n) {
  if (n < 0) fail(label("kernel", name), " cannot run over the negative length ", n);
}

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

/// `Enqueue::run(kernel, plan, results)` makes the raw launch.
template <class Enqueue, class Body>
void run_on_device(std::string_view name, Target target, Index n, const Body& body, std::span<std::byte> results) {
  Captures captures(name, target);
  Kernel<Body> kernel([&](void* address) { captures.collect<DeviceCopy<Body>>(body, address, closures_hold_twice); });
  if (n == 0) return captures.check_only();
  const std::span spill(reinterpret_cast<const std::byte*>(std::addressof(kernel.body())),
                        spills<Body> ? sizeof(Body) : 0);
  captures.launch({n, spill, results, &kernel, [](void* erased, const LaunchPlan& plan, PinnedPointer pinned) {
                     return Enqueue::run(*static_cast<Kernel<Body>*>(erased), plan, pinned);
                   }});
}

}  // namespace FERRY_COMPILER_ABI
}  // namespace detail

/// What a loop calls for each index. It is copied, and called as const.
template <class Body>
concept LoopBody = std::is_copy_constructible_v<Body> && std::is_invocable_v<const Body&, Index>;

}  // namespace ferry::inline FERRY_ABI
