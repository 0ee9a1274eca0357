#pragma once

#include <ferry/backend/closure.hpp>
#include <ferry/transfer/element_walk.hpp>

// Binds a kernel body, and hands it to a raw launch.

namespace ferry::inline FERRY_ABI::detail {

class Batch;

/// nvcc's closures would break the last rule, which is therefore applied to a body more leniently.
template <class Body>
inline constexpr bool may_have_hooks =
    rule_of<Body> != Rule::plain && rule_of<Body> != Rule::copy && rule_of<Body> != Rule::unknown;

/// The windows of a body's private copy.
class Captures {
 public:
  /// `kind` is a literal.
  Captures(std::string_view name, Target target, const char* kind = "kernel")
      : kind_(kind), name_(name), target_(target), listener_((require_plain_host_code("run this work"), target)) {}

  [[nodiscard]] SmallVector<Found, 32>& found() { return listener_.found(); }

  /// Has `Copy` copy `body` to `address`, and runs the copy's hooks. If it throws, there is no copy.
  template <class Copy, class Body>
  void collect(const Body& body, void* address, bool held_twice) {
    using Strays = Listener::Strays;
    const bool to_device = target_.space.is_device();
    listener_.configure(target_.space,
                        !to_device   ? Strays::accepted
                        : held_twice ? Strays::doubles
                                     : Strays::refused,
                        false);
    listener_.begin_element(address, sizeof(Body), 0);
    Body* copy = nullptr;
    try {
      named([&] {
        {
          const ModeScope scope(Mode::capture);
          Copy::make(address, body);
          copy = std::launder(static_cast<Body*>(address));
        }
        if constexpr (may_have_hooks<Body>) {
          const ModeScope scope(Mode::hook);
          visit_object<true>(*copy, target_.space);
        }
        if (!listener_.end_element()) fail_stray(type_name<Body>());
        if constexpr (separate_memory && rule_of<Body> == Rule::unknown && owns_host_memory<Body>) {
          if (to_device)
            fail(
                "its body holds something with a destructor, such as a std::vector, whose memory would stay on the "
                "host. Capture a view of a ferry::Array");
        }
      });
    } catch (...) {
      if (copy != nullptr) Copy::destroy(*copy);
      throw;
    }
  }

  /// Makes the windows valid on the host, and binds the views there.
  void settle_on_host();

  /// Throws what a launch would, and moves nothing: for a loop of no indices.
  void check_only();

  /// A raw launch, and what it needs from the runtime.
  struct Launch {
    /// The body, if it is too large for an argument.
    std::span<const std::byte> spill;
    /// Pinned bytes for the kernel's results. If there are any, the launch is waited for.
    std::span<std::byte> results;
    void* kernel;
    Result (*enqueue)(void* kernel, const LaunchPlan& plan, PinnedPointer results);
  };

  /// Makes the windows valid on the device, binds the views and launches. All that happens under one hold of the
  /// lock, so that no other thread's fetch can come between the last copy and the kernel.
  Fence launch(const Launch& launch);

 private:
  void settle(Batch& batch);

  template <class Action>
  FERRY_INLINE void named(const Action& action) const {
    try {
      action();
    } catch (Error& error) {
      error.add_context(label(kind_, name_));
      throw;
    }
  }

  const char* kind_;
  std::string_view name_;
  Target target_;
  Listener listener_;
};

}  // namespace ferry::inline FERRY_ABI::detail
