#pragma once

#include <ferry/backend/profiler_range.hpp>
#include <ferry/transfer/batch.hpp>
#include <ferry/transfer/launch.hpp>
#include <ferry/transfer/quick_binding.hpp>
#include <ferry/transfer/scratch.hpp>

#include <optional>

namespace ferry::inline FERRY_ABI::detail {

/// The usual launch finds plain data where it needs it, and then has no use for a batch.
FERRY_INLINE bool bind_if_resident(Ledger& ledger, const SmallVector<Found, 32>& windows) {
  if (!ledger.memory.device.usable() || ledger.memory.queues.several()) return false;
  for (const Found& found : windows) {
    Record* const record = found.handle->record;
    if (record == nullptr) continue;
    if (found.is_owner() || found.is_stale()) return false;
    if constexpr (strict) check_watches(ledger, {record, found.range(), found.access});
    if (!record->is_ready(on_device, found.access != Access::read)) return false;
    found.bind();
  }
  return true;
}

FERRY_INLINE bool host_may_use(const Found& found) {
  const std::uint64_t right = found.access != Access::read ? Record::host_writable : Record::host_readable;
  return (found.handle->record->load_state() & right) != 0;
}

FERRY_INLINE void disarm(const Ledger& ledger, Record& record) {
  if ((record.bits & Record::all_but_told) != (on_host | Record::armed)) return;
  record.clear(Record::armed);
  ledger.grant(record);
}

FERRY_ENTRY bool disarm(Record& record) {
  const Ledger& ledger = detail::ledger();
  const Lock lock(process_mutex);
  disarm(ledger, record);
  return (record.load_state() & Record::host_writable) != 0;
}

/// What a `QuickBinding` asks, for a body with hooks.
FERRY_INLINE bool host_has_all(const Ledger& ledger, const SmallVector<Found, 32>& windows) {
  for (const Found& found : windows) {
    Record* const record = found.handle->record;
    if (record == nullptr) continue;
    if (found.is_owner() || found.is_stale()) return false;
    const bool write = found.access != Access::read;
    if (write) disarm(ledger, *record);
    if (!record->is_ready(on_host, write) || !host_may_use(found)) return false;
  }
  return true;
}

FERRY_INLINE void bind_on_host(const SmallVector<Found, 32>& windows) {
  for (const Found& found : windows) {
    const Record* const record = found.handle->record;
    if (found.is_owner()) continue;
    // With a ticket, copies that the body makes of the view need not ask again.
    const bool needs_ticket = record != nullptr && record->extra != nullptr && !host_may_use(found);
    found.view().ticket = needs_ticket ? record->extra->epoch.load() : 0;
    // Each thread would otherwise fetch the record from this one's cache.
    if (!strict && found.inside) found.view().bind_on_host();
  }
}

FERRY_NOINLINE inline void spill(Ledger& ledger, Mover& mover, Record& block, std::span<const std::byte> body) {
  Memory& memory = ledger.memory;
  block.set_capacity(block.bytes = body.size());
  mover.reserve_device(block);
  const Staging::Lease staged = memory.staging.lease(body.size());
  std::memcpy(staged.data, body.data(), body.size());
  try {
    mover.copy_staged(block.device, staged.data, body.size(), staged.mapping, Direction::to_device);
    mover.flush();
  } catch (...) {
    memory.staging.give_back(staged, memory.queues.submit(mover.queue()));
    throw;
  }
  memory.staging.give_back(staged, memory.queues.submit(mover.queue()));
  mover.use(block, block.whole(), true);
}

inline void Captures::settle(Batch& batch) {
  batch.mover().blame({kind_, name_, true});
  for (const Found& found : listener_.found()) batch.add(found);
  batch.settle();
}

FERRY_ENTRY void Captures::settle_on_host() {
  if (listener_.found().empty()) return;
  Ledger& ledger = detail::ledger();
  Lock lock(process_mutex);
  if (host_has_all(ledger, found())) return bind_on_host(found());
  named([&] {
    Batch batch(ledger, lock, target_, Purpose::launch);
    settle(batch);
    bind_on_host(found());
  });
}

FERRY_ENTRY void Captures::check_only() {
  named([&] {
    const Ledger& ledger = detail::ledger();
    const Lock lock(process_mutex);
    for (const Found& found : listener_.found()) {
      const Handle& handle = *found.handle;
      if (handle.record != nullptr && found.is_stale()) ledger.fail_stale(*handle.record, handle.generation());
    }
  });
}

FERRY_ENTRY Fence Captures::launch(const Launch& launch) {
  Ledger& ledger = detail::ledger();
  Memory& memory = ledger.memory;
  Lock lock(process_mutex);
  Staging::Lease results;
  Fence fence;
  try {
    const auto enqueue = [&](const void* spilled_body) {
      if (!launch.results.empty()) results = memory.staging.lease(round_up(launch.results.size(), 256));
      const LaunchPlan plan{memory.device.driver(), memory.queues.stream(target_.queue), name_, spilled_body,
                            memory.failures.context(name_, &raise_report)};
      EventHandle const span = ledger.observer.begin_span(target_.queue);
      const Result result = memory.device.call([&](Driver& /*driver*/) {
        const ProfilerRange range(name_.empty() ? kind_ : plan.context.name.text);
        return launch.enqueue(launch.kernel, plan, results.pointer());
      });
      memory.queues.check(result, "the launch");
      if (span != nullptr) attempt([&] { ledger.observer.end_kernel(span, target_.queue, kind_, name_); });
      fence = memory.queues.submit(target_.queue);
      memory.queues.log().note(fence, kind_, plan.context.name);
    };
    named([&] {
      if (launch.spill.empty() && bind_if_resident(ledger, found())) return enqueue(nullptr);
      std::optional<Scratch> spilled;  // outlives the batch, which records its use even if the launch fails
      Batch batch(ledger, lock, target_, Purpose::launch);
      settle(batch);
      for (const Found& found : listener_.found()) {
        if (found.handle->record != nullptr) found.bind();
      }
      if (!launch.spill.empty()) spill(ledger, batch.mover(), *spilled.emplace(ledger, lock), launch.spill);
      batch.prepare();
      enqueue(spilled ? (*spilled)->device : nullptr);
      batch.commit(fence);
    });
    if (results.data != nullptr || memory.synchronous) memory.wait(fence, lock);
    if (results.data != nullptr) std::memcpy(launch.results.data(), results.data, launch.results.size());
  } catch (...) {
    memory.staging.give_back(results, fence);
    throw;
  }
  memory.staging.give_back(results, fence);
  lock.unlock();
  if constexpr (strict) memory.device.driver()->throttle();
  return fence;
}

}  // namespace ferry::inline FERRY_ABI::detail
