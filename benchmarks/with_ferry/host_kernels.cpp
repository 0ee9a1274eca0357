// Row 13: host loops against raw OpenMP loops. Both work on the same memory, so that only the code differs.
#include <ferry/ferry.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "harness/data.hpp"
#include "harness/suite.hpp"

namespace bench::host_kernels {

template <class Body>
void raw_loop(Index n, const Body& body) {
#ifdef _OPENMP
#  pragma omp parallel for firstprivate(body)
#endif
  for (Index i = 0; i < n; ++i) body(i);
}

ferry::Array<double> random_array(int seed, Index size) { return ferry::Array<double>(random_values(seed, size)); }

// A kernel is built from its number of elements. `with_ferry()` and `raw()` write `out`, and `expected(i)` is the
// value at an offset in it. Factors are powers of two, so that a fused multiply-add rounds as the check does.

struct Triad {
  explicit Triad(Index n) : out(n), b(random_array(0, n)), c(random_array(1, n)) {}

  void with_ferry() {
    ferry::for_each(ferry::host, out.size(), [a = out.overwrite(), x = b.cview(), y = c.cview(), s = scale](Index i) {
      a[i] = x[i] + s * y[i];
    });
  }

  void raw() {
    raw_loop(out.size(), [a = out.data(), x = b.data(), y = c.data(), s = scale](Index i) { a[i] = x[i] + s * y[i]; });
  }

  [[nodiscard]] double expected(Index i) const { return b[i] + scale * c[i]; }

  ferry::Array<double> out;
  const ferry::Array<double> b;
  const ferry::Array<double> c;
  double scale = 0.5;
};

/// What the body captures differs from each launch to the next.
struct ChangingTriad : Triad {
  using Triad::Triad;

  void with_ferry() {
    scale = 1 / scale;
    Triad::with_ferry();
  }

  void raw() {
    scale = 1 / scale;
    Triad::raw();
  }
};

struct EightViews {
  explicit EightViews(Index n) : out(n) {
    for (int seed = 0; seed < 7; ++seed) in[to_size(seed)] = random_array(seed, n);
  }

  template <class Out, class Get>
  auto body(const Out& a, const Get& get) const {
    return [a, b = get(in[0]), c = get(in[1]), d = get(in[2]), e = get(in[3]), f = get(in[4]), g = get(in[5]),
            h = get(in[6])](Index i) { a[i] = b[i] + c[i] - d[i] + e[i] - f[i] + g[i] - h[i]; };
  }

  void with_ferry() {
    ferry::for_each(ferry::host, out.size(), body(out.view(), [](const auto& array) { return array.cview(); }));
  }

  void raw() {
    raw_loop(out.size(), body(out.data(), [](const auto& array) { return array.data(); }));
  }

  [[nodiscard]] double expected(Index i) const {
    return in[0][i] + in[1][i] - in[2][i] + in[3][i] - in[4][i] + in[5][i] - in[6][i];
  }

  ferry::Array<double> out;
  std::array<ferry::Array<double>, 7> in;
};

/// A store of a byte may alias anything that the compiler cannot keep in a register.
struct Bytes {
  using Byte = std::uint8_t;

  explicit Bytes(Index doubles) : out(8 * doubles), in(8 * doubles) {
    for (Index i = 0; i < in.size(); ++i) in[i] = static_cast<Byte>(scramble(static_cast<std::uint64_t>(i)));
  }

  template <class Out, class In>
  static auto body(const Out& a, const In& b) {
    return [a, b](Index i) { a[i] = static_cast<Byte>((b[i] ^ 0x5aU) + 3); };
  }

  void with_ferry() { ferry::for_each(ferry::host, out.size(), body(out.view(), in.cview())); }
  void raw() { raw_loop(out.size(), body(out.data(), std::as_const(in).data())); }
  [[nodiscard]] Byte expected(Index i) const { return static_cast<Byte>((in[i] ^ 0x5aU) + 3); }

  ferry::Array<Byte> out;
  ferry::Array<Byte> in;
};

/// Seven points, on a cube of cells within one layer of ghosts. Clang needs to be told to inline a function that
/// indexes views, because it weighs checks that inlining would remove.
struct Stencil {
  explicit Stencil(Index cells)
      : side(std::max(32L, std::lround(std::cbrt(static_cast<double>(cells)))) + 2),
        out(side, side, side),
        in(side, side, side) {
    Index i = 0;
    for (double& value : in) value = random_value(0, i++);
  }

  template <class Grid>
  FERRY_INLINE static double seven_points(const Grid& b, Index i, Index j, Index k) {
    return b(i - 1, j, k) + b(i + 1, j, k) + b(i, j - 1, k) + b(i, j + 1, k) + b(i, j, k - 1) + b(i, j, k + 1) -
           4 * b(i, j, k);
  }

  /// An index of the loop is a line of cells. There are 1,024 or more, since a shorter host loop gets one thread.
  template <class Out, class In>
  auto body(const Out& a, const In& b) const {
    return [a, b, n = side - 2](Index line) {
      const Index i = line / n + 1;
      const Index j = line % n + 1;
      for (Index k = 1; k <= n; ++k) a(i, j, k) = seven_points(b, i, j, k);
    };
  }

  template <class T>
  [[nodiscard]] auto raw_grid(T* first) const {
    return [first, n = side](Index i, Index j, Index k) -> T& { return first[(i * n + j) * n + k]; };
  }

  [[nodiscard]] Index lines() const { return (side - 2) * (side - 2); }
  void with_ferry() { ferry::for_each(ferry::host, lines(), body(out.view(), in.cview())); }
  void raw() { raw_loop(lines(), body(raw_grid(out.data()), raw_grid(std::as_const(in).data()))); }

  [[nodiscard]] double expected(Index offset) const {
    const Index i = offset / side / side;
    const Index j = offset / side % side;
    const Index k = offset % side;
    const bool ghost = std::min({i, j, k}) == 0 || std::max({i, j, k}) == side - 1;
    return ghost ? 0 : seven_points(raw_grid(in.data()), i, j, k);
  }

  Index side;
  ferry::Array<double, 3> out;
  ferry::Array<double, 3> in;
};

/// The same as a loop over a box.
struct BoxStencil : Stencil {
  using Stencil::Stencil;

  void with_ferry() {
    ferry::for_each(
        ferry::host, ferry::box_of(out).interior(),
        [a = out.view(), b = in.cview()](Index i, Index j, Index k) { a(i, j, k) = seven_points(b, i, j, k); });
  }
};

/// The same through `a[i][j][k]`, whose slices are views in this layout.
struct IndexedStencil : Stencil {
  using Stencil::Stencil;

  void with_ferry() {
    ferry::for_each(ferry::host, lines(), [a = out.view(), b = in.cview(), n = side - 2](Index line) {
      const Index i = line / n + 1;
      const Index j = line % n + 1;
      for (Index k = 1; k <= n; ++k) {
        a[i][j][k] = b[i - 1][j][k] + b[i + 1][j][k] + b[i][j - 1][k] + b[i][j + 1][k] + b[i][j][k - 1] +
                     b[i][j][k + 1] - 4 * b[i][j][k];
      }
    });
  }
};

/// The same through a function that takes slices.
struct SlicedStencil : Stencil {
  using Stencil::Stencil;

  FERRY_INLINE static void update(ferry::Slice<double> a, ferry::Slice<const double, 2> before,
                                  ferry::Slice<const double, 2> b, ferry::Slice<const double, 2> after, Index j) {
    for (Index k = 1; k < a.size() - 1; ++k) {
      a[k] = before[j][k] + after[j][k] + b[j - 1][k] + b[j + 1][k] + b[j][k - 1] + b[j][k + 1] - 4 * b[j][k];
    }
  }

  void with_ferry() {
    ferry::for_each(ferry::host, lines(), [a = out.view(), b = in.cview(), n = side - 2](Index line) {
      const Index i = line / n + 1;
      const Index j = line % n + 1;
      update(a[i][j], b[i - 1], b[i], b[i + 1], j);
    });
  }
};

template <class Kernel>
std::array<Figure, 2> measure(Index size) {
  Kernel kernel(size);
  const int operations = size < mib ? 100 : 1;
  return paired_times([&](int /*pass*/) { std::fill(kernel.out.begin(), kernel.out.end(), 0); },
                      [&](int pass) {
                        for (int i = 0; i < operations; ++i) pass % 2 == 0 ? kernel.raw() : kernel.with_ferry();
                      },
                      [&](int /*pass*/) {
                        const auto* const values = std::as_const(kernel.out).data();
                        const Index wrong = ferry::sum(ferry::host, kernel.out.size(),
                                                       [&](Index i) { return values[i] != kernel.expected(i); });
                        require(wrong == 0, "a value is wrong");
                      },
                      {.operations = operations, .samples = size < mib ? 301 : 31});
}

template <class Kernel>
void add(Suite& suite, const std::string& name) {
  for (const Index size : {mib / 8, large / 8}) {
    add_pair(suite, "row13/" + (name + (size < mib ? "_in_cache" : "_out_of_cache")), time_at_most(1.05, "openmp"),
             [=] { return measure<Kernel>(size); });
  }
}

const Cases cases([](Suite& suite) {
  add<Triad>(suite, "triad");
  add<ChangingTriad>(suite, "triad_changing");
  add<EightViews>(suite, "eight_views");
  add<Bytes>(suite, "bytes");
  add<Stencil>(suite, "stencil");
  add<BoxStencil>(suite, "stencil_box");
  add<IndexedStencil>(suite, "stencil_indexed");
  add<SlicedStencil>(suite, "stencil_slices");
});

}  // namespace bench::host_kernels
