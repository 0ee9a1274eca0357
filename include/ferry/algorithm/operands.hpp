#pragma once

#include <ferry/backend/held_closure.hpp>
#include <ferry/container/array.hpp>
#include <ferry/execution/for_each.hpp>
#include <ferry/execution/sum.hpp>

// What the algorithms check about their arguments, and how they share out work.

// Before a loop over an array that must stay in a GPU's registers.
#if FERRY_DEVICE_CODE
#  define FERRY_UNROLL _Pragma("unroll")
#else
#  define FERRY_UNROLL
#endif

namespace ferry::inline FERRY_ABI {

/// What the algorithms can keep in their scratch memory.
template <class T>
concept PlainValue = PlainData<std::remove_const_t<T>> && std::semiregular<std::remove_const_t<T>>;

/// An element that an algorithm writes.
template <class T>
concept MutableValue = PlainValue<T> && !std::is_const_v<T>;

/// A function object that says yes or no. Like a loop body it is copied, called as const, and may hold views.
template <class Test, class... Values>
concept Predicate = std::is_copy_constructible_v<Test> && std::predicate<const Test&, const Values&...>;

namespace detail {

/// Whether indices are checked, and `FERRY_ASSERT` is on.
constexpr bool algorithms_check = FERRY_CHECKS != 0 || strict;

/// The name for an algorithm's kernels. Its scratch arrays end with the call, so no graph may record it.
inline std::string_view begin_algorithm(std::string_view name, std::string_view algorithm) {
  require_plain_host_code("run an algorithm");
  return name.empty() ? algorithm : name;
}

/// Throws, naming both arrays and their sizes, and then `advice`.
[[noreturn]] FERRY_COLD inline void fail_sizes(std::string_view name, const Handle& first, const Handle& second,
                                               std::string_view advice) {
  fail(label("kernel", name), ": it was given ", first.size, " elements of ", label_of(first), " and ", second.size,
       " of ", label_of(second), ". ", advice);
}

template <class T>
Range bytes_within_array(const View<T>& view) {
  const std::size_t first = static_cast<const ViewHandle&>(view.handle()).offset;
  return {first, first + static_cast<std::size_t>(view.size()) * sizeof(T)};
}

template <class A, class B>
bool overlap(const View<A>& a, const View<B>& b) {
  return a.handle().record == b.handle().record && !a.empty() && !b.empty() &&
         bytes_within_array(a).overlaps(bytes_within_array(b));
}

/// Scratch memory that is written before it is read, but not all of it by one kernel.
template <class T>
Array<T> blank_scratch(Index size) {
  Array<T> scratch("scratch");
  scratch.resize_for_overwrite(size);
  return scratch;
}

/// How many pieces of `each` cover `n`.
FERRY_HOST_DEVICE constexpr Index pieces_of(Index n, Index each) { return (n + each - 1) / each; }

// nvcc cannot call std::min and std::max from kernels with a constant, which they take by reference.
FERRY_HOST_DEVICE constexpr Index lesser(Index a, Index b) { return b < a ? b : a; }
FERRY_HOST_DEVICE constexpr Index greater(Index a, Index b) { return a < b ? b : a; }

/// Whether work at `target` is shaped for a GPU, real or emulated.
inline bool on_gpu(Target target) { return separate_memory && target.space.is_device(); }

/// A kernel that holds the user's function objects gives them the hooks that they would get as loop bodies.
template <class... Functions>
void run_hooks(Space space, Functions&... functions) {
  (detail::visit_captured(functions, space), ...);
}

template <class T>
struct ReadItem {
  View<const T> item;

  FERRY_HOST_DEVICE Index operator()(Index /*only*/) const { return static_cast<Index>(item[0]); }
};

template <class T>
struct CopyItem {
  View<const T> from;
  View<T> to;

  FERRY_HOST_DEVICE void operator()(Index i) const { to[i] = from[i]; }
};

template <class T, class Source>
struct GatherItem {
  View<const T> from;
  View<const Source> sources;
  View<T> to;

  FERRY_HOST_DEVICE void operator()(Index i) const { to[i] = from[sources[i]]; }
};

inline namespace FERRY_COMPILER_ABI {

/// One integer, read at `where`. Indexing on the host would give the whole array a host block.
template <class Where, class T>
Index read_item(std::string_view name, const Where& where, const View<const T>& items, Index i) {
  return ferry::sum(name, where, 1, ReadItem<T>{items.subview(i, 1)});
}

/// A copy, made at `where`, of an input that the output overlaps.
template <class Where, class T>
Array<T> scratch_copy(std::string_view name, const Where& where, const View<const T>& items) {
  Array<T> copy = blank_scratch<T>(items.size());
  ferry::for_each(name, where, items.size(), CopyItem<T>{items, copy.overwrite()});
  return copy;
}

}  // namespace FERRY_COMPILER_ABI
}  // namespace detail
}  // namespace ferry::inline FERRY_ABI
