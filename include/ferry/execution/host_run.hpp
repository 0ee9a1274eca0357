#pragma once

#include <ferry/execution/standing_work.hpp>
#include <ferry/transfer/launch.hpp>
#include <ferry/transfer/quick_binding.hpp>

// Runs a body on the host's cores.

namespace ferry::inline FERRY_ABI::detail {

/// Calls `run(copy, first, last)` on a private copy of `body` whose views skip their checks. In a function of its own
/// and with everything inlined, the compiler follows the mode into the copy and drops the checks from the loop.
template <class Body, class Run>
FERRY_NOINLINE FERRY_FLATTEN FERRY_HOT_LOOP void run_unchecked(const Body& body, Index first, Index last,
                                                               const Run& run) {
  const ModeScope scope(loop_mode);
  const Body copy(body);  // NOLINT(performance-unnecessary-copy-initialization)
  process_mode = Mode::normal;
  run(copy, first, last);
}

/// What the threads of a loop share. It is in one piece, since each pointer to follow would cost each thread a miss.
template <class Body, class Run>
struct HostWork {
  explicit HostWork(const Run& given) : run(given) {}
  HostWork(const HostWork& other) : parts(other.parts), run(other.run), body(other.body) {}
  HostWork& operator=(const HostWork&) = delete;

  ~HostWork() {
    if (parts >= 0) body.~Body();
  }

  void operator()(Index thread, Index threads) const {
    run_unchecked(body, share_begin(parts, thread, threads), share_begin(parts, thread + 1, threads), run);
  }

  /// Negative until there is a body.
  Index parts = -1;
  Run run;
  union {
    Body body;
  };
};

/// A standing copy is never destroyed. Builds with checks do without, since memory checkers object to reading padding.
template <class Body, class Run>
inline constexpr bool may_stand = FERRY_CHECKS == 0 && std::is_trivially_destructible_v<Body> &&
                                  std::is_trivially_destructible_v<Run> && sizeof(Body) <= 4096;

/// Copies `body` to `address`, unless it has a hook or some of its data is not ready.
template <class Body>
FERRY_INLINE bool bind_quickly(std::string_view name, const Body& body, Body* address) {
  if constexpr (may_have_hooks<Body>) return false;
  require_plain_host_code("run this work");
  try {
    const QuickBinding binding;
    FullCopy<Body>::make(address, body);
    if (binding.complete()) return true;
  } catch (Error& error) {
    error.add_context(label("kernel", name));
    throw;
  }
  FullCopy<Body>::destroy(*address);
  return false;
}

/// Binds `body` on the host and shares `[0, parts)` among the threads. `n` is the number of indices behind them.
template <class Body, class Run>
void run_on_host(std::string_view name, Target target, Index n, Index parts, const Body& body, const Run& run) {
  HostWork<Body, Run> work(run);
  if (n != 0 && detail::bind_quickly(name, body, std::addressof(work.body))) {
    work.parts = parts;
  } else {
    Captures captures(name, target);
    captures.collect<FullCopy<Body>>(body, std::addressof(work.body), false);
    work.parts = parts;
    if (n == 0) return captures.check_only();
    captures.settle_on_host();
  }

  // Short host loops are not worth waking the threads for. The CPU back end's device always uses them.
  constexpr Index min_parallel = 1024;
  try {
    if (parts == 1 || (!target.space.is_device() && n < min_parallel)) return work(0, 1);
    if constexpr (may_stand<Body, Run>) {
      if (StandingWork<HostWork<Body, Run>>::run(work)) return;
    }
    on_each_thread(work);
  } catch (Error& error) {
    error.add_context(label("kernel", name));
    throw;
  }
}

}  // namespace ferry::inline FERRY_ABI::detail
