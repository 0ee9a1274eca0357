#pragma once

#include <ferry/backend/driver.hpp>
#include <ferry/backend/loop_shape.hpp>
#include <ferry/core/backend.hpp>

#if defined(FERRY_BACKEND_EMULATED)
#  include <ferry/backend/emulated_kernel.hpp>
#elif defined(FERRY_BACKEND_CPU)
#  include <ferry/backend/host_copy.hpp>
#else
#  include <ferry/backend/gpu_kernel.hpp>
#endif

// What launches a kernel differs between files that a GPU compiler built and files that it did not. The tag keeps
// the linker from swapping one for the other.
#if FERRY_GPU_COMPILER
#  define FERRY_COMPILER_ABI gpu_compiled
#else
#  define FERRY_COMPILER_ABI host_compiled
#endif

namespace ferry::inline FERRY_ABI {

/// The vendor's stream type: `cudaStream_t`, `hipStream_t`, or `void*` without a GPU.
#if defined(FERRY_BACKEND_CUDA) || defined(FERRY_BACKEND_HIP)
using Stream = detail::NativeStream;
#else
using Stream = StreamHandle;
#endif

namespace detail {

#if defined(FERRY_BACKEND_CPU)
template <class Body>
using Kernel = HostCopy<Body>;
#else
template <class Body>
class Kernel;
#endif

/// Whether this file can launch kernels on the device.
constexpr bool can_launch = FERRY_GPU_COMPILER || backend == Backend::cpu || backend == Backend::emulated;

/// Whether closures keep a second copy of their captures on the heap, as nvcc's do.
#if defined(__NVCC__)
constexpr bool closures_hold_twice = true;
#else
constexpr bool closures_hold_twice = false;
#endif

/// Whether a team is sure to start no later than those after it. CUB's own scans rely on that; AMD does not say.
constexpr bool teams_start_in_order = backend == Backend::cuda;

/// The back end's table of calls; the CPU back end needs none. Making it does not start the vendor's runtime.
inline Driver* make_driver() {
#if defined(FERRY_BACKEND_EMULATED)
  return new EmulatedDriver;
#elif defined(FERRY_BACKEND_CPU)
  return nullptr;
#else
  return new GpuDriver;
#endif
}

inline Stream vendor_stream(StreamHandle stream) {
#if defined(FERRY_BACKEND_CUDA) || defined(FERRY_BACKEND_HIP)
  return native_stream(stream);
#else
  return stream;
#endif
}

}  // namespace detail
}  // namespace ferry::inline FERRY_ABI
