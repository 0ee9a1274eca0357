#pragma once

#include <ferry/algorithm/library_call.hpp>
#include <ferry/algorithm/tile_shape.hpp>
#include <ferry/algorithm/tile_totals.hpp>
#include <ferry/backend/gpu_scan.hpp>

namespace ferry::inline FERRY_ABI {
namespace detail {

template <bool Inclusive, class In, class T>
struct ScanCall {
  View<const In> in;
  View<T> out;

  Result operator()(LibraryCall& call) const {
    return detail::library_scan<Inclusive>(call, bound_data(in), bound_data(out), in.size());
  }
};

/// The vendors' scans repeat only if grouping cannot matter. For 32 bits, the tiles below are faster than CUB's.
template <class In, class T, class Op>
inline constexpr bool suits_library = std::conjunction_v<std::is_integral<In>, std::is_integral<T>> &&
                                      sizeof(T) >= (backend == Backend::cuda ? 8 : 4) && std::is_same_v<Op, Sum<T>>;

/// Whether no code of the user's runs, not even a conversion. If it failed, later tiles would wait for ever.
template <class In, class T, class Op>
inline constexpr bool is_built_in = false;

template <class In, class T, class Op>
  requires std::is_arithmetic_v<T> && std::is_scalar_v<In>
inline constexpr bool is_built_in<In, T, Op> =
    std::is_same_v<Op, Sum<T>> || std::is_same_v<Op, Min<T>> || std::is_same_v<Op, Max<T>>;

template <class T>
using ScanShape = TileShape<items_in<T>()>;

/// Whether a scan in one pass needs no scratch, and so is one launch where the vendors' are two.
template <class T>
bool is_short_scan(Target target, Index n) {
  return KeptWords::suffice(target.queue, TileTotals<T>::words_for(pieces_of(n, ScanShape<T>(target).size())));
}

/// Scans one tile, starting from what `one_pass` or `totals` says. Without `out`, it leaves its total in `totals`.
template <class In, class T, class Op>
struct ScanTile {
  View<const In> in;
  View<T> out;
  View<T> totals;
  TileTotals<T> one_pass;
  ScanShape<T> shape;
  bool inclusive;
  Op op;

  void move(Space space) { detail::run_hooks(space, op); }

  FERRY_HOST_DEVICE void operator()(const Team& team) const {
    const Index tile = is_built_in<In, T, Op> && one_pass.in_use() ? one_pass.take_tile(team) : team.index();
    const Index first = tile * shape.size();
    const int count = static_cast<int>(lesser(shape.size(), in.size() - first));
    if (shape.threads() == 1) return scan_alone(tile, in.data() + first, count);
    T* const items = team.scratch<T>(shape.size());
    shape.stage(team.rank(), shape.fetch(team.rank(), count, T(op.identity()), ReadFrom<In>{in.data() + first}), items);
    team.barrier();

    T* const own = items + team.rank() * shape.items();
    T running = own[0];
    for (int j = 1; j < shape.items(); ++j) running = op(running, own[j]);
    T total = running;
    running = team.exclusive_scan(running, op, &total);
    if (out.empty()) {
      if (team.rank() == 0) totals[tile] = total;
      return;
    }
    if (!totals.empty()) running = op(totals[tile], running);
    if constexpr (is_built_in<In, T, Op>) {
      if (one_pass.in_use()) running = op(one_pass.before(team, tile, total, op), running);
    }
    for (int j = 0; j < shape.items(); ++j) {
      const T next = op(running, own[j]);
      own[j] = inclusive ? next : running;
      running = next;
    }
    team.barrier();
    for (int j = 0; j < shape.items(); ++j) {
      const int i = team.rank() + j * shape.threads();
      if (i < count) out[first + i] = items[i];
    }
  }

 private:
  /// A host thread gains nothing from staging its tile.
  FERRY_HOST_DEVICE FERRY_INLINE void scan_alone(Index tile, const In* terms, int count) const {
    if (out.empty()) {
      ReadFrom<In> read{terms};
      totals[tile] = detail::fold<T>(op, read, 0, count);
      return;
    }
    T* const results = out.data() + tile * shape.size();
    T running = totals.empty() ? op.identity() : totals[tile];
    for (int i = 0; i < count; ++i) {
      const T next = op(running, static_cast<T>(terms[i]));
      results[i] = inclusive ? next : running;
      running = next;
    }
  }
};

/// Writes the element after an exclusive scan.
template <class In, class T, class Op>
struct AppendTotal {
  View<const In> last_in;
  View<const T> last_out;
  View<T> total;
  Op op;

  void move(Space space) { detail::run_hooks(space, op); }

  FERRY_HOST_DEVICE void operator()(Index /*only*/) const {
    total[0] = last_in.empty() ? T(op.identity()) : T(op(last_out[0], static_cast<T>(last_in[0])));
  }
};

inline namespace FERRY_COMPILER_ABI {

/// Groups the operations in a way that depends on the size alone.
template <class Where, class In, class T, class Op>
void scan_in_tiles(std::string_view name, const Where& where, const View<const In>& in, const View<T>& out,
                   bool inclusive, const Op& op) {
  using Tile = ScanTile<In, T, Op>;
  const ScanShape<T> shape(where);
  const Index tiles = pieces_of(in.size(), shape.size());
  const Teams teams{.count = tiles, .size = shape.threads(), .scratch_bytes = shape.template bytes<T>()};
  if (tiles <= 1) return ferry::for_each_team(name, where, teams, Tile{in, out, {}, {}, shape, inclusive, op});
  if (is_built_in<In, T, Op> && on_gpu(where)) {
    const auto run = [&](const TileTotals<T>& one_pass) {
      ferry::for_each_team(name, where, teams, Tile{in, out, {}, one_pass, shape, inclusive, op});
    };
    const std::uint32_t tag = is_short_scan<T>(where, in.size()) ? KeptWords::take_tag() : 0;
    if (tag != 0) return run({Target(where).queue, tag, tiles});
    Array<typename TileTotals<T>::Word> words("scratch", TileTotals<T>::words_for(tiles));
    return run({words.view(), tiles});
  }
  Array<T> totals = blank_scratch<T>(tiles);
  ferry::for_each_team(name, where, teams, Tile{in, {}, totals.view(), {}, shape, inclusive, op});
  detail::scan_in_tiles(name, where, totals.cview(), totals.view(), false, op);
  ferry::for_each_team(name, where, teams, Tile{in, out, totals.view(), {}, shape, inclusive, op});
}

template <bool Inclusive, class Where, class In, class T, class Op>
void scan(std::string_view name, const Where& where, View<const In> in, const View<T>& out, const Op& op) {
  const Index n = in.size();
  const bool with_total = !Inclusive && out.size() == n + 1;
  if (out.size() != n && !with_total) {
    fail_sizes(name, in.handle(), out.handle(),
               Inclusive ? "The output must be as long as the input"
                         : "The output must be as long as the input, or one longer to take the total");
  }
  Array<In> copy;
  if (detail::overlap(in, out) && bytes_within_array(in) != bytes_within_array(out)) {
    copy = detail::scratch_copy(name, where, in);
    in = copy.cview();
  }
  const View<T> front = out.subview(0, n);
  const auto portable = [&](const auto& place) { detail::scan_in_tiles(name, place, in, front, Inclusive, op); };
  if constexpr (suits_library<In, T, Op>) {
    const ScanCall<Inclusive, In, T> call{in, front};
    const auto library = [&](auto target) {
      if constexpr (backend == Backend::cuda) {
        if (is_short_scan<T>(target, n)) return portable(DeviceTarget{target});
      }
      detail::call_library(name, target, n, call);
    };
    detail::library_or_portable(where, library, portable);
  } else {
    portable(where);
  }
  if constexpr (!Inclusive) {
    if (!with_total) return;
    const Index last = greater(n - 1, 0);
    ferry::for_each(
        name, where, 1,
        AppendTotal<In, T, Op>{in.subview(last, n - last), out.subview(last, n - last), out.subview(n, 1), op});
  }
}

}  // namespace FERRY_COMPILER_ABI
}  // namespace detail

/// An element that can be converted to what a scan or a reduction computes in.
template <class In, class T>
concept ConvertibleValue = PlainValue<In> && requires(const In& term) { static_cast<T>(term); };

template <class Op, class T>
concept ReducerOf = Reducer<Op> && std::is_same_v<ReducedValue<Op>, T>;

inline namespace FERRY_COMPILER_ABI {

/// Sets `out[i]` to `in[0]` up to `in[i]`, combined in the type of `out`. The same input gives the same bits in the
/// same space. `op` must be associative, but need not commute. The views may overlap.
template <detail::Place Where, MutableValue T, ConvertibleValue<T> In, ReducerOf<T> Op = Sum<T>>
void inclusive_scan(std::string_view name, const Where& where, const View<In>& in, const View<T>& out,
                    const Op& op = {}) {
  detail::scan<true>(detail::begin_algorithm(name, "inclusive_scan"), where, in.cview(), out, op);
}

template <detail::Place Where, MutableValue T, ConvertibleValue<T> In, ReducerOf<T> Op = Sum<T>>
void inclusive_scan(const Where& where, const View<In>& in, const View<T>& out, const Op& op = {}) {
  ferry::inclusive_scan({}, where, in, out, op);
}

/// The same without `in[i]`, so that `out[0]` is the identity. If `out` is one longer than `in`, it ends in the total.
template <detail::Place Where, MutableValue T, ConvertibleValue<T> In, ReducerOf<T> Op = Sum<T>>
void exclusive_scan(std::string_view name, const Where& where, const View<In>& in, const View<T>& out,
                    const Op& op = {}) {
  detail::scan<false>(detail::begin_algorithm(name, "exclusive_scan"), where, in.cview(), out, op);
}

template <detail::Place Where, MutableValue T, ConvertibleValue<T> In, ReducerOf<T> Op = Sum<T>>
void exclusive_scan(const Where& where, const View<In>& in, const View<T>& out, const Op& op = {}) {
  ferry::exclusive_scan({}, where, in, out, op);
}

}  // namespace FERRY_COMPILER_ABI
}  // namespace ferry::inline FERRY_ABI
