#pragma once

#include <ferry/execution/device_run.hpp>
#include <ferry/execution/host_run.hpp>

namespace ferry::inline FERRY_ABI {
namespace detail {

struct EnqueueLoop {
  template <class AnyKernel>
  static Result run(AnyKernel& kernel, const LaunchPlan& plan, PinnedPointer /*results*/) {
    return kernel.loop(plan);
  }
};

}  // namespace detail

inline namespace FERRY_COMPILER_ABI {

/// Calls `body(i)` for each `i` in `[0, n)`, in no set order. The views that `body` holds move there first. On a GPU
/// it returns at once; host code that needs the results waits by itself.
template <detail::Place Where, LoopBody Body>
void for_each(std::string_view name, const Where& where, Index n, const Body& body) {
  detail::check_length(name, n);
  const detail::Target target(where);
  if constexpr (detail::may_need_kernel<Where>()) {
    if (target.space.is_device()) return detail::run_on_device<detail::EnqueueLoop>(name, target, n, body, {});
  }
  if constexpr (detail::may_need_host<Where>) {
    detail::run_on_host(name, target, n, n, body, [](const Body& copy, Index first, Index last) {
      for (Index i = first; i < last; ++i) {
        FERRY_INLINE_CALLS copy(i);
      }
    });
  }
}

template <detail::Place Where, LoopBody Body>
void for_each(const Where& where, Index n, const Body& body) {
  ferry::for_each({}, where, n, body);
}

}  // namespace FERRY_COMPILER_ABI
}  // namespace ferry::inline FERRY_ABI
