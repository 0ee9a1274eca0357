#pragma once

#include <ferry/core/small_vector.hpp>
#include <ferry/memory/device_pool.hpp>
#include <ferry/memory/staging.hpp>

namespace ferry::inline FERRY_ABI::detail {

/// Turns any number of pieces into a handful of driver calls. Neighbours merge, large pieces get a copy each, and one
/// kernel moves all the small ones through mapped host memory.
class CopyEngine {
 public:
  CopyEngine(Device& device, Queues& queues, DevicePool& device_pool, Staging& staging, Stats& stats)
      : device_(device), queues_(queues), device_pool_(device_pool), staging_(staging), stats_(stats) {}

  [[nodiscard]] bool empty() const { return pieces_.empty(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// After this, `count` calls of `add()` cannot throw.
  void reserve(std::size_t count) { pieces_.extend(count); }

  /// The host bytes must lie within `mapping`.
  FERRY_INLINE void add(std::byte* device, std::byte* host, std::size_t bytes, const Mapping& mapping) {
    bytes_ += bytes;
    if (!pieces_.empty()) {
      Piece& last = pieces_.back();
      if (last.device + last.bytes == device && last.limit == mapping.limit &&
          (host == nullptr || last.host + last.bytes == host)) {
        last.bytes += bytes;
        return;
      }
    }
    pieces_.emplace_back(device, host, mapping.mapped ? pointer_at(address_of(host) + mapping.offset) : nullptr, bytes,
                         mapping.limit);
  }

  /// Only in a batch that goes to the device.
  void add_zeros(std::byte* device, std::size_t bytes) { add(device, nullptr, bytes, {}); }

  void discard() {
    pieces_.clear();
    bytes_ = 0;
  }

  /// Enqueues the pieces. If it throws, any of them may have been enqueued.
  FERRY_NOINLINE void flush(Direction direction, QueueId queue) {
    Staging::Lease list;
    const auto finish = [&] {
      discard();
      staging_.give_back(list, queues_.submit(queue));
    };
    try {
      std::size_t count = 0;
      if (pieces_.size() > max_plain_copies && device_.driver()->can_gather()) {
        for (const Piece& piece : pieces_) count += piece.gathers() ? (piece.bytes - 1) / gather_bytes + 1 : 0;
      }
      if (count > 1) list = staging_.try_lease(count * sizeof(GatherPiece));
      Device::check(
          device_.call([&](Driver& driver) { return enqueue(driver, direction, queues_.stream(queue), list); }),
          direction == Direction::to_device ? "copying to the device" : "copying to the host");
    } catch (...) {
      finish();
      throw;
    }
    finish();
  }

 private:
  static constexpr std::size_t max_plain_copies = 1;
  static constexpr std::size_t min_copy_bytes = mebibyte;
  static constexpr std::size_t gather_bytes = 4 * kibibyte;

  struct Piece {
    std::byte* device;
    std::byte* host;  // null for zeros
    std::byte* mapped;
    std::size_t bytes;
    std::size_t limit;

    [[nodiscard]] bool gathers() const { return bytes < min_copy_bytes && (mapped != nullptr || host == nullptr); }
  };

  Result enqueue(Driver& driver, Direction direction, StreamHandle stream, const Staging::Lease& list) {
    const bool up = direction == Direction::to_device;
    auto* const first = reinterpret_cast<GatherPiece*>(list.data);
    GatherPiece* next = first;
    std::size_t gathered = 0;
    for (const Piece& piece : pieces_) {
      if (first == nullptr || !piece.gathers()) {
        if (const Result result = copy(driver, piece, direction, stream); !result) return result;
        continue;
      }
      for (std::size_t done = 0; done < piece.bytes; done += gather_bytes) {
        std::byte* const mapped = piece.host != nullptr ? piece.mapped + done : nullptr;
        const std::size_t bytes = std::min(gather_bytes, piece.bytes - done);
        *next++ =
            up ? GatherPiece{piece.device + done, mapped, bytes} : GatherPiece{mapped, piece.device + done, bytes};
      }
      gathered += piece.host != nullptr ? piece.bytes : 0;
    }
    if (next == first) return {};
    const Result result = driver.gather(reinterpret_cast<const GatherPiece*>(list.pointer().mapped),
                                        static_cast<std::size_t>(next - first), stream);
    if (result) count(direction, gathered);
    return result;
  }

  /// A merged piece may span device allocations, which one driver call may not.
  Result copy(Driver& driver, const Piece& piece, Direction direction, StreamHandle stream) {
    for (std::size_t done = 0; done < piece.bytes;) {
      std::byte* const device = piece.device + done;
      std::size_t bytes = piece.bytes - done;
      if (const Slab* slab = device_pool_.find(device)) {
        bytes = std::min(bytes, static_cast<std::size_t>(slab->base + slab->bytes - device));
      }
      const Result result = piece.host == nullptr
                                ? driver.zero(device, bytes, stream)
                                : copy_bytes(driver, device, piece.host + done, bytes, direction, stream);
      if (!result) return result;
      done += bytes;
    }
    return {};
  }

  Result copy_bytes(Driver& driver, std::byte* device, std::byte* host, std::size_t bytes, Direction direction,
                    StreamHandle stream) {
    const bool up = direction == Direction::to_device;
    const Result result = driver.copy(up ? device : host, up ? host : device, bytes, direction, stream);
    if (result) count(direction, bytes);
    if (result.status != Status::invalid_value || bytes == 1 || driver.kind_of(host) != MemoryKind::pinned)
      return result;
    // Someone else's registration ends inside these bytes, and the driver does not say where.
    const std::size_t half = bytes / 2;
    const Result lower = copy_bytes(driver, device, host, half, direction, stream);
    return lower ? copy_bytes(driver, device + half, host + half, bytes - half, direction, stream) : lower;
  }

  void count(Direction direction, std::size_t bytes) {
    (direction == Direction::to_device ? stats_.bytes_to_device : stats_.bytes_to_host) += static_cast<Index>(bytes);
    stats_.transfers += bytes != 0 ? 1 : 0;
  }

  Device& device_;
  Queues& queues_;
  DevicePool& device_pool_;
  Staging& staging_;
  Stats& stats_;
  SmallVector<Piece, 1> pieces_;
  std::size_t bytes_ = 0;
};

}  // namespace ferry::inline FERRY_ABI::detail
