// The least that hand-written CUDA needs: checked calls, one stream, owned memory and a launch.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>

#include "harness/data.hpp"

namespace bench::raw {

inline void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(status));
  }
}

inline cudaStream_t stream() {
  static cudaStream_t shared = [] {
    cudaStream_t created = nullptr;
    check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
    return created;
  }();
  return shared;
}

inline void wait() { check(cudaStreamSynchronize(stream()), "cudaStreamSynchronize"); }

/// A failure to free cannot throw from here; it stays in the runtime and fails the next launch.
template <class T>
using Memory = std::unique_ptr<T[], cudaError_t (*)(void*)>;

template <class T>
Memory<T> device_memory(Index count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, to_size(count) * sizeof(T)), "cudaMalloc");
  return {static_cast<T*>(memory), cudaFree};
}

/// Kernels can use the same address, as addressing is unified on every 64-bit platform.
template <class T>
Memory<T> pinned_memory(Index count) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, to_size(count) * sizeof(T)), "cudaMallocHost");
  return {static_cast<T*>(memory), cudaFreeHost};
}

template <class T>
Memory<T> managed_memory(Index count) {
  void* memory = nullptr;
  check(cudaMallocManaged(&memory, to_size(count) * sizeof(T)), "cudaMallocManaged");
  return {static_cast<T*>(memory), cudaFree};
}

template <class T>
void upload(T* device, const T* host, Index count) {
  check(cudaMemcpyAsync(device, host, to_size(count) * sizeof(T), cudaMemcpyHostToDevice, stream()), "upload");
}

template <class T>
void download(T* host, const T* device, Index count) {
  check(cudaMemcpyAsync(host, device, to_size(count) * sizeof(T), cudaMemcpyDeviceToHost, stream()), "download");
}

template <class T>
void zero(T* device, Index count) {
  check(cudaMemsetAsync(device, 0, to_size(count) * sizeof(T), stream()), "cudaMemsetAsync");
}

template <class Body>
__global__ void each_index(Index count, Body body) {
  const Index i = static_cast<Index>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) {
    body(i);
  }
}

/// One thread for each index. Give it a `__device__` lambda, which costs the host nothing.
template <class Body>
void launch(Index count, const Body& body) {
  constexpr unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((count + threads - 1) / threads);
  each_index<<<blocks, threads, 0, stream()>>>(count, body);
  check(cudaGetLastError(), "launch");
}

inline void fill_with_random(double* device, Index count, int seed) {
  launch(count, [=] __device__(Index i) { device[i] = random_value(seed, i); });
  wait();
}

/// Owns its scratch memory, so that a check between two timed passes allocates nothing.
class DeviceChecksum {
 public:
  Checksum operator()(const double* device, Index count) const {
    constexpr Index most_threads = 65'536;
    const Index threads = count < most_threads ? count : most_threads;
    Word* total = total_.get();
    zero(total, 1);
    launch(threads, [=] __device__(Index first) {
      Word share = 0;
      for (Index i = first; i < count; i += threads) {
        share += checksum_term(i, device[i]);
      }
      atomicAdd(total, share);
    });
    download(result_.get(), total, 1);
    wait();
    return result_[0];
  }

  using Word = unsigned long long;  // What atomicAdd takes.

 private:
  Memory<Word> total_ = device_memory<Word>(1);
  Memory<Word> result_ = pinned_memory<Word>(1);
};

}  // namespace bench::raw
