#pragma once

#include <ferry/backend/emulated_memory.hpp>
#include <ferry/backend/running_kernel.hpp>
#include <ferry/core/error.hpp>

#include <vector>

namespace ferry::inline FERRY_ABI::detail {

/// Finds the elements that a kernel promised to overwrite and did not.
class OverwriteCheck final : public RunningKernel {
 public:
  void expect(std::byte* first, std::size_t bytes, std::size_t element_bytes, std::string_view array) {
    windows_.push_back({addresses(first, bytes), element_bytes, std::string(array), {}});
  }

  /// Runs `kernel` as device code, and throws if it left a gap.
  template <class Function>
  void run(const Function& kernel) {
    for (Window& window : windows_) {
      write_poison(pointer_at(window.bytes.begin), window.bytes.size());
      if (window.element_bytes < sizeof poison_word) window.handed_out.resize(window.size());
    }
    {
      const Scope scope(this);
      kernel();
    }
    for (const Window& window : windows_) check(window);
  }

  void note_write(const std::byte* first, std::size_t bytes) override {
    for (Window& window : windows_) {
      const Range part = addresses(first, bytes).clipped(window.bytes);
      if (window.handed_out.empty()) continue;
      for (std::size_t at = part.begin; at < part.end; at += window.element_bytes) {
        window.handed_out[(at - window.bytes.begin) / window.element_bytes] = true;
      }
    }
  }

 private:
  struct Window {
    Range bytes;
    std::size_t element_bytes;
    std::string array;
    /// Only for elements so small that a right value may equal the poison.
    std::vector<bool> handed_out;

    [[nodiscard]] std::size_t size() const { return bytes.size() / element_bytes; }
  };

  struct Scope {
    explicit Scope(RunningKernel* kernel) { process_running_kernel = kernel; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { process_running_kernel = nullptr; }
  };

  static void check(const Window& window) {
    for (std::size_t i = 0; i < window.size(); ++i) {
      if (!window.handed_out.empty() && window.handed_out[i]) continue;
      const std::byte* at = pointer_at(window.bytes.begin + i * window.element_bytes);
      const std::byte* const end = at + window.element_bytes;
      while (at != end && *at == poison_at(at)) ++at;
      if (at == end) {
        fail("it took an overwrite view of ", window.array, " but left a gap, ", i,
             " elements into the part that was not copied. Write the whole window, or use view()");
      }
    }
  }

  std::vector<Window> windows_;
};

}  // namespace ferry::inline FERRY_ABI::detail
