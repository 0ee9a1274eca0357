#pragma once

#include <ferry/backend/emulated_driver.hpp>
#include <ferry/backend/loop_shape.hpp>

namespace ferry::inline FERRY_ABI::detail {

/// Calls `visit` once for each number below `n`, in an order that `seed` picks. It needs no memory: a full-period
/// linear generator steps through the next power of two, and a shift mixes its regular low bits.
template <class Visit>
void visit_shuffled(Index n, std::uint64_t seed, const Visit& visit) {
  const auto count = static_cast<std::uint64_t>(n);
  const std::uint64_t mask = std::bit_ceil(count) - 1;
  const auto shift = static_cast<unsigned>(std::bit_width(mask) / 2 + 1);
  seed = (seed + 1) * 0x9E3779B97F4A7C15;
  const std::uint64_t increment = (seed >> 13) | 1;
  std::uint64_t state = seed >> 32;
  for (std::uint64_t step = 0; step <= mask; ++step) {
    state = (state * 6364136223846793005 + increment) & mask;
    if (const std::uint64_t i = state ^ (state >> shift); i < count) visit(static_cast<Index>(i));
  }
}

/// A private copy of a body, and raw launches of it that bind nothing and run none of its constructors.
template <class Body>
class Kernel {
 public:
  /// `make(address)` constructs the copy.
  template <class Make>
  explicit Kernel(const Make& make) : copy_(std::make_shared<Copy>(make)) {}

  Body& body() { return copy_->body; }

  Result loop(const LaunchPlan& plan) {
    return launch(plan, loop_blocks(plan.n), [n = plan.n](const Body& body, std::uint64_t seed) {
      visit_shuffled(n, seed, [&](Index i) { body(i); });
    });
  }

  /// Shuffles the blocks but not the terms within one, since a sum must give the same bits each time.
  template <class Value>
  Result sum(const LaunchPlan& plan, PinnedPointer partials) {
    const Index blocks = sum_blocks(plan.n);
    return launch(plan, sum_blocks(plan.n), [=, n = plan.n](const Body& term, std::uint64_t seed) {
      const Index each = (n - 1) / blocks + 1;
      visit_shuffled(blocks, seed, [&](Index block) {
        Value total{};
        for (Index i = std::min(n, (block + 1) * each) - 1; i >= block * each; --i) {
          total = static_cast<Value>(total + static_cast<Value>(term(i)));
        }
        new (reinterpret_cast<Value*>(partials.host) + block) Value(total);
      });
    });
  }

 private:
  struct Copy {
    template <class Make>
    explicit Copy(const Make& make) {
      make(static_cast<void*>(std::addressof(body)));
    }
    Copy(const Copy&) = delete;
    Copy& operator=(const Copy&) = delete;
    ~Copy() { body.~Body(); }

    union {
      Body body;
    };
  };

  template <class Run>
  Result launch(const LaunchPlan& plan, unsigned blocks, Run run) {
    auto& driver = static_cast<EmulatedDriver&>(*plan.driver);
    const void* spilled = plan.spilled_body;
    const std::size_t argument_bytes = (spilled != nullptr ? sizeof spilled : sizeof(Body)) + 2 * sizeof(Index);
    return driver.launch(plan.name, std::uint64_t{blocks} * block_threads, argument_bytes, plan.stream,
                         [run, spilled, copy = copy_, seed = driver.next_seed()] {
                           run(spilled != nullptr ? *static_cast<const Body*>(spilled) : copy->body, seed);
                         });
  }

  std::shared_ptr<Copy> copy_;
};

}  // namespace ferry::inline FERRY_ABI::detail
