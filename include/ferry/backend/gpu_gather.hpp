#pragma once

#include <ferry/backend/gpu_driver.hpp>

#if FERRY_GPU_COMPILER

namespace ferry::inline FERRY_ABI::detail {

// A group of lanes copies each piece. Lanes never talk to each other, so the hardware's warp width does not matter.
inline constexpr unsigned gather_lanes = 32;
inline constexpr unsigned gather_groups = 8;

/// Copies the aligned middle of a piece in `Word`s, and its edges in bytes.
template <class Word>
__device__ void copy_piece(const GatherPiece& piece, unsigned lane) {
  const auto bytes = static_cast<unsigned>(piece.bytes);
  const auto gap = static_cast<unsigned>((0 - reinterpret_cast<std::uintptr_t>(piece.to)) % sizeof(Word));
  const unsigned head = gap < bytes ? gap : bytes;
  const unsigned words = (bytes - head) / sizeof(Word);
  const unsigned tail = head + words * static_cast<unsigned>(sizeof(Word));
  auto* to = reinterpret_cast<Word*>(piece.to + head);
  const Word* from = piece.from != nullptr ? reinterpret_cast<const Word*>(piece.from + head) : nullptr;

  // Loads go first, so that several are on the bus at once.
  constexpr unsigned depth = 4;
  for (unsigned first = lane; first < words; first += depth * gather_lanes) {
    Word held[depth] = {};
#  pragma unroll
    for (unsigned k = 0; k < depth; ++k) {
      if (from != nullptr && first + k * gather_lanes < words) held[k] = from[first + k * gather_lanes];
    }
#  pragma unroll
    for (unsigned k = 0; k < depth; ++k) {
      if (first + k * gather_lanes < words) to[first + k * gather_lanes] = held[k];
    }
  }
  const unsigned edge = lane < head ? lane : tail + (lane - head);
  if (edge < bytes) piece.to[edge] = from != nullptr ? piece.from[edge] : std::byte{};
}

struct alignas(16) WideWord {
  std::uint64_t low, high;
};

template <unsigned Groups>
__global__ void __launch_bounds__(Groups* gather_lanes) gather_kernel(const GatherPiece* pieces, std::size_t count) {
  // The list lies in host memory: the block reads its share in one go, not once for each group.
  constexpr unsigned words_each = sizeof(GatherPiece) / sizeof(std::uint64_t);
  __shared__ std::uint64_t mine[Groups * words_each];
  const std::size_t first = std::size_t{blockIdx.x} * Groups;
  if (threadIdx.x < Groups * words_each && first + threadIdx.x / words_each < count) {
    mine[threadIdx.x] = reinterpret_cast<const std::uint64_t*>(pieces + first)[threadIdx.x];
  }
  __syncthreads();

  const unsigned group = threadIdx.x / gather_lanes;
  if (first + group >= count) return;
  GatherPiece piece;
  __builtin_memcpy(&piece, mine + group * words_each, sizeof piece);
  const std::uintptr_t skew =
      piece.from == nullptr ? 0 : static_cast<std::uintptr_t>(piece.to - piece.from) % sizeof(WideWord);
  const unsigned lane = threadIdx.x % gather_lanes;
  if (skew == 0) {
    copy_piece<WideWord>(piece, lane);
  } else if (skew % sizeof(std::uint32_t) == 0) {
    copy_piece<std::uint32_t>(piece, lane);
  } else {
    copy_piece<std::uint8_t>(piece, lane);
  }
}

inline Result launch_gather(const GatherPiece* pieces, std::size_t count, StreamHandle stream) {
  void* arguments[] = {static_cast<void*>(&pieces), &count};
  const dim3 blocks(static_cast<unsigned>((count + gather_groups - 1) / gather_groups));
  return result_of(FERRY_GPU(LaunchKernel)(reinterpret_cast<const void*>(&gather_kernel<gather_groups>), blocks,
                                           dim3(gather_groups * gather_lanes), arguments, 0, native_stream(stream)));
}

inline const bool gather_is_registered = (process_gather_launcher.store(&launch_gather), true);

}  // namespace ferry::inline FERRY_ABI::detail

#endif
