#pragma once

// The state of the model test: ferry's containers beside plain vectors that say what they must hold, and the kernels
// that work on them. The kernels' steps are constexpr templates, so that one text runs on the device and on the
// vectors.

#include "support/arrays.hpp"

#include <ferry/ferry.hpp>

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace model_test {

using namespace ferry_test;

/// Folds `value` into `state`. The order of calls matters, so a lost, repeated or late step changes the result.
constexpr int mix(int state, Index value) { return static_cast<int>(((Index{state} * 31) + value + 1) % 1'000'003); }

template <class Range>
constexpr int digest(int state, const Range& values) {
  const auto size = static_cast<Index>(values.size());
  for (Index i = 0; i < size; ++i) {
    state = mix(state, values[i]);
  }
  return mix(state, size);
}

template <class Range>
constexpr void stir(Range&& values, int key) {
  for (Index i = 0; i < static_cast<Index>(values.size()); ++i) {
    values[i] = mix(values[i], key);
  }
}

/// The hook moves one view and misses the other, so that both ways of finding a view are exercised.
struct Wrapper {
  View<const int> source;
  View<int> target;
  int tag = 0;

  void move(ferry::Space space) { source.move(space); }
};

/// What one allocation holds. Views share it, so that they follow it through swaps and moves.
struct Storage {
  Ints values;
  int generation = 0;
};

/// The expected state of a view.
struct Window {
  std::shared_ptr<Storage> storage;
  int generation = 0;
  Index first = 0;
  Index count = 0;

  [[nodiscard]] bool stale() const { return storage && storage->generation != generation; }
  [[nodiscard]] Index size() const { return count; }
  int& operator[](Index i) const { return storage->values[static_cast<std::size_t>(first + i)]; }
  [[nodiscard]] Window subview(Index from, Index length) const { return {storage, generation, first + from, length}; }
  [[nodiscard]] Ints values() const {
    return count == 0 ? Ints{} : Ints(storage->values.begin() + first, storage->values.begin() + first + count);
  }
};

/// The expected state of an `Array<int>`, with the same rules for copying, moving and dying.
class Cells {
 public:
  Cells() = default;
  Cells(const Cells& other) { storage_->values = other.storage_->values; }
  Cells(Cells&& other) noexcept { storage_.swap(other.storage_); }
  Cells& operator=(const Cells& other) { return *this = Cells(other); }
  Cells& operator=(Cells&& other) noexcept {
    Cells taken(std::move(other));
    storage_.swap(taken.storage_);
    return *this;
  }
  ~Cells() { ++storage_->generation; }

  [[nodiscard]] Index size() const { return std::ssize(storage_->values); }
  [[nodiscard]] Window view() const { return {storage_, storage_->generation, 0, size()}; }
  void resize(Index size) {
    storage_->values.resize(static_cast<std::size_t>(size));
    ++storage_->generation;
  }

 private:
  std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
};

/// A vector that takes signed indices, as ferry's containers do.
template <class T>
struct List {
  std::vector<T> items;

  [[nodiscard]] Index size() const { return std::ssize(items); }
  T& operator[](Index i) { return items[static_cast<std::size_t>(i)]; }
  void resize(Index size) { items.resize(static_cast<std::size_t>(size)); }
};

struct ExpectedWrapper {
  Window source;
  Window target;
  int tag = 0;
};

/// One thing twice: as ferry holds it and as it should be.
template <class Real, class Expected>
struct Twin {
  Real real;
  Expected expected;
};

/// Runs `body` in the chosen space.
template <class Body>
void launch(bool device, Index n, const Body& body) {
  if (device) {
    ferry::for_each(ferry::device, n, body);
  } else {
    ferry::for_each(ferry::host, n, body);
  }
}

/// What kernels do to a window. One thread runs the loops in order, so windows may overlap in any way.
struct FlatStep {
  enum class Kind : unsigned char { stir, fill, combine, digest };
  Kind kind;
  int key;

  template <class Out, class In>
  constexpr void operator()(const Out& out, const In& in) const {
    if (kind == Kind::stir) {
      stir(out, key);
    } else if (kind == Kind::digest) {
      out[0] = digest(key, in);
    } else {
      for (Index i = 0; i < out.size(); ++i) {
        out[i] = mix(key, kind == Kind::fill ? i : in[i % in.size()]);
      }
    }
  }
};

inline void run(bool device, FlatStep step, View<int> out, View<const int> in) {
  launch(device, 1, FERRY_LAMBDA(Index) { step(out, in); });
}

/// What kernels do to the wrappers themselves, given a view to store.
struct WrapperStep {
  enum class Kind : unsigned char { retag, swap, copy, store_source, store_target, narrow };
  Kind kind;
  Index a;
  Index b;

  template <class Wrappers, class Stored>
  constexpr void operator()(Wrappers& wrappers, const Stored& stored) const {
    if (kind == Kind::retag) {
      wrappers[a].tag = digest(wrappers[a].tag, wrappers[b].source);
    } else if (kind == Kind::swap) {
      const auto kept = wrappers[a];  // NOLINT(performance-unnecessary-copy-initialization): overwritten next
      wrappers[a] = wrappers[b];
      wrappers[b] = kept;
    } else if (kind == Kind::copy) {
      wrappers[a] = wrappers[b];
    } else if (kind == Kind::store_source) {
      wrappers[a].source = stored;
    } else if (kind == Kind::store_target) {
      wrappers[a].target = stored;
    } else if (wrappers[b].target.size() > 1) {
      wrappers[a].source = wrappers[b].target.subview(1, wrappers[b].target.size() - 1);
    }
  }
};

}  // namespace model_test
