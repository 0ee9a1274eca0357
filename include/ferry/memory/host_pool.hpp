#pragma once

#include <ferry/memory/page_registry.hpp>
#include <ferry/memory/pool.hpp>

namespace ferry::inline FERRY_ABI::detail {

/// Arrays' host memory. It is ordinary memory until a transfer first touches a slab, which is then registered.
class HostPool final : public Pool {
 public:
  explicit HostPool(PageRegistry& registry) : registry_(registry) {}

  FERRY_INLINE const Mapping& mapping(const std::byte* at) {
    const std::size_t page = address_of(at) / huge_page;
    Cached& cached = cache_[page % cache_.size()];
    if (cached.page != page) [[unlikely]] {
      const Mapping found = look_up(at);
      cached = {page, found};
    }
    return cached.mapping;
  }

  /// Gives slabs that could not be registered another chance.
  void forget_refusals() {
    cache_.fill({});
    for_each_slab([](Slab& slab) { slab.refused = false; });
  }

 private:
  struct Cached {
    std::size_t page = 0;
    Mapping mapping;
  };

  FERRY_NOINLINE Mapping look_up(const std::byte* at) {
    Slab& slab = *find(at);
    if (!slab.registered && !slab.refused) {
      slab.registered = registry_.hold(slab.allocation);
      if (!slab.registered) {  // unused slabs may be what fills the limit
        trim();
        slab.registered = registry_.hold(slab.allocation);
      }
      slab.refused = !slab.registered;
    }
    return slab.registered ? registry_.mapping(slab.allocation.begin) : Mapping{slab.allocation.end};
  }

  std::byte* acquire(std::size_t bytes) override { return map_pages(bytes); }

  bool release(Slab& slab) noexcept override {
    if (slab.registered && !registry_.drop(slab.allocation.begin)) return false;
    cache_.fill({});
    unmap_pages(slab.base, slab.bytes);
    return true;
  }

  PageRegistry& registry_;
  std::array<Cached, 512> cache_;
};

}  // namespace ferry::inline FERRY_ABI::detail
