#pragma once

#include <ferry/backend/closure.hpp>
#include <ferry/backend/gpu_gather.hpp>
#include <ferry/backend/loop_shape.hpp>

#include <new>
#include <type_traits>

#if FERRY_GPU_COMPILER

namespace ferry::inline FERRY_ABI::detail {

template <class Body>
__device__ const Body& body_of(const Body& body) {
  return body;  // NOLINT(bugprone-return-const-ref-from-parameter): it is always a kernel parameter
}

template <class Body>
__device__ const Body& body_of(const Body* body) {
  return *body;
}

/// `Passed` is the body, or a pointer to it.
template <class Passed>
__global__ void __launch_bounds__(block_threads) loop_kernel(const Passed passed, Index first, Index n) {
  const Index i = first + Index{blockIdx.x} * block_threads + threadIdx.x;
  if (i < n) detail::body_of(passed)(i);
}

template <class Value, class Passed>
__global__ void __launch_bounds__(block_threads) sum_kernel(const Passed passed, Index n, Value* partials) {
  const auto& term = detail::body_of(passed);
  const Index stride = Index{gridDim.x} * block_threads;
  Index i = Index{blockIdx.x} * block_threads + threadIdx.x;
  Value total{};
  for (; i + 3 * stride < n; i += 4 * stride) {
    const Value a = term(i);
    const Value b = term(i + stride);
    const Value c = term(i + 2 * stride);
    const Value d = term(i + 3 * stride);
    total = total + ((a + b) + (c + d));
  }
  for (; i < n; i += stride) total = total + static_cast<Value>(term(i));

  alignas(Value) __shared__ unsigned char storage[block_threads * sizeof(Value)];
  auto* totals = reinterpret_cast<Value*>(storage);
  totals[threadIdx.x] = total;
  for (unsigned half = block_threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) totals[threadIdx.x] = totals[threadIdx.x] + totals[threadIdx.x + half];
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = totals[0];
}

/// A private copy of a body, and raw launches of it that bind nothing and run none of its constructors.
template <class Body>
class Kernel {
 public:
  /// `make(address)` constructs the copy.
  template <class Make>
  explicit Kernel(const Make& make) {  // NOLINT(cppcoreguidelines-pro-type-member-init)
    make(static_cast<void*>(storage_));
  }
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel() { DeviceCopy<Body>::destroy(body()); }

  Body& body() { return *std::launder(reinterpret_cast<Body*>(storage_)); }

  Result loop(const LaunchPlan& plan) {
    Index n = plan.n;
    Result result;
    for (Index first = 0; first < n && result;) {
      const unsigned blocks = loop_blocks(n - first);
      result = launch(plan, &loop_kernel<Passed>, &loop_kernel<Spilled>, blocks, &first, &n);
      first += Index{blocks} * block_threads;
    }
    return result;
  }

  template <class Value>
  Result sum(const LaunchPlan& plan, PinnedPointer partials) {
    Index n = plan.n;
    return launch(plan, &sum_kernel<Value, Passed>, &sum_kernel<Value, Spilled>, sum_blocks(n), &n,
                  static_cast<void*>(&partials.mapped));
  }

 private:
  using Passed = std::conditional_t<spills<Body>, const Body*, Body>;

  // nvcc's closures are a little larger on the host than in its device pass, so the passes may disagree on `spills`.
  // Any large body therefore gets the kernel that takes a pointer as well.
  using Spilled = std::conditional_t<(sizeof(Body) > max_argument_bytes / 2), const Body*, Body>;

  template <class Direct, class Indirect>
  Result launch(const LaunchPlan& plan, Direct* direct, Indirect* indirect, unsigned blocks, void* second,
                void* third) {
    const void* spilled = plan.spilled_body;
    const void* kernel = spills<Body> ? reinterpret_cast<const void*>(indirect) : reinterpret_cast<const void*>(direct);
    void* arguments[] = {spills<Body> ? static_cast<void*>(&spilled) : static_cast<void*>(storage_), second, third};
    return result_of(
        FERRY_GPU(LaunchKernel)(kernel, dim3(blocks), dim3(block_threads), arguments, 0, native_stream(plan.stream)));
  }

  alignas(Body) std::byte storage_[sizeof(Body)];
};

}  // namespace ferry::inline FERRY_ABI::detail

#endif
