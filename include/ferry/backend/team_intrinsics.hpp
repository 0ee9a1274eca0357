#pragma once

#include <ferry/backend/host_team.hpp>

// What a team's operations are made of. On the host, a warp is one thread.

namespace ferry::inline FERRY_ABI::detail {

FERRY_HOST_DEVICE FERRY_INLINE int warp_lanes() {
#if !FERRY_DEVICE_CODE
  return 1;
#elif defined(__CUDA_ARCH__)
  return 32;
#else
  return static_cast<int>(__builtin_amdgcn_wavefrontsize());
#endif
}

/// The value of the lane `distance` below. Every lane of the warp must call it.
template <class T>
FERRY_HOST_DEVICE FERRY_INLINE T from_lower_lane(T value, [[maybe_unused]] int distance) {
#if FERRY_DEVICE_CODE
  // Through words of its own, since `T` may be aligned to less than a word.
  unsigned words[(sizeof(T) + sizeof(unsigned) - 1) / sizeof(unsigned)] = {};
  __builtin_memcpy(words, static_cast<const void*>(&value), sizeof(T));
  for (unsigned& word : words) {
#  if defined(__CUDA_ARCH__)
    word = __shfl_up_sync(~0U, word, static_cast<unsigned>(distance));
#  else
    word = __shfl_up(word, static_cast<unsigned>(distance), warp_lanes());
#  endif
  }
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
#endif
  return value;
}

/// A team ends here if it has lost a thread. The others might loop for ever, waiting for a value from that one.
FERRY_HOST_DEVICE FERRY_INLINE void team_barrier([[maybe_unused]] const TeamPlace& place) {
#if FERRY_DEVICE_CODE && defined(__CUDA_ARCH__)
  if (const int arrived = __syncthreads_count(1); arrived != place.shape.size) [[unlikely]] {
    fail_on_gpu({Failure::Kind::error, nullptr, 0, {arrived, place.shape.size, place.index}},
                "only {0} of the {1} threads of team {2} reached a barrier");
  }
#elif FERRY_DEVICE_CODE
  __syncthreads();
  if (team_has_failed() != 0) end_thread();
#else
  // At -Og, g++ would warn of a lone thread's null.
  if (place.shape.size > 1 && place.host != nullptr) place.host->barrier();
#endif
}

/// Room that the team shares, for a value from each warp.
template <class T>
FERRY_HOST_DEVICE FERRY_INLINE T* team_exchange([[maybe_unused]] const TeamPlace& place) {
#if FERRY_DEVICE_CODE
  alignas(T) __shared__ unsigned char room[max_team_size / 32 * sizeof(T)];
  return reinterpret_cast<T*>(room);
#else
  return place.host->exchange<T>();
#endif
}

}  // namespace ferry::inline FERRY_ABI::detail
