#pragma once

#include <ferry/execution/device_run.hpp>
#include <ferry/transfer/ledger.hpp>

namespace ferry::inline FERRY_ABI::detail {

FERRY_ENTRY void launch_step(std::string_view name, Step& step, Captures& captures, std::span<std::byte> results) {
  if (results.empty()) return step.launch(captures);
  const FailureBox& failures = memory().failures;
  const std::uint64_t before = failures.thrown();
  step.launch(captures, results);
  if (failures.thrown() != before) {
    fail(label("kernel", name), " has no result to trust: a kernel failed meanwhile. Another thread has that error");
  }
}

FERRY_ENTRY Recording& LaunchScope::enter(std::string_view name, Target target, bool waits) {
  if (!target.space.is_device()) fail_in_recording(concat("run ", label("kernel", name), " on the host"));
  if (waits) fail_in_recording(concat("return the result of ", label("kernel", name), " to the host"));
  process_mode = Mode::normal;
  return Recording::current();
}

FERRY_ENTRY void LaunchScope::submit(std::string_view name, Step& step, Captures& captures, bool empty,
                                     std::span<std::byte> results) const {
  if (recording_ == nullptr && !empty) return launch_step(name, step, captures, results);
  captures.check_only();
  if (recording_ == nullptr) return;
  Captures again(name, device);
  recording_->script().entries.push_back({std::string(name), step.copy(again)});
}

FERRY_ENTRY HostSpan::HostSpan(std::string_view name)
    : name_(name), timeline_(ledger().observer.timeline.get()), begun_(timeline_ != nullptr ? nanoseconds_now() : 0) {}

FERRY_ENTRY void HostSpan::end() const noexcept {
  const Lock lock(process_mutex);
  attempt([&] { timeline_->add_host_span(Timeline::heading(name_, "kernel"), begun_); });
}

}  // namespace ferry::inline FERRY_ABI::detail
