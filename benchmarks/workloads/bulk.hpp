// Rows 4 and 5: one array moves whole, or through a window. Every operation below ends with a sync.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/data.hpp"
#include "harness/suite.hpp"

namespace bench {

inline constexpr std::array<Index, 3> bulk_sizes{mib, 64 * mib, large};

/// A Bulk is built from a size and has `host_to_write()`, `upload()`, `device_checksum()`,
/// `fill_on_device(seed)`, and `download()`, which returns the host pointer.
template <class Bulk>
Figure bulk_up(Index size) {
  Bulk bulk(size);
  Checksum expected = 0;
  return median_time(
      [&](int pass) {
        double* values = bulk.host_to_write();
        expected = host_checksum(size, [=](Index i) { return values[i] = random_value(pass, i); });
      },
      [&](int) { bulk.upload(); },
      [&](int) { require(bulk.device_checksum() == expected, "the array arrived wrong"); });
}

template <class Bulk>
Figure bulk_down(Index size) {
  Bulk bulk(size);
  const double* values = nullptr;
  return median_time([&](int pass) { bulk.fill_on_device(pass); }, [&](int) { values = bulk.download(); },
                     [&](int pass) {
                       // From the end, where a copy that is still running would show.
                       for (Index i = size - 1; i >= 0; --i) {
                         require(values[i] == random_value(pass, i), "the array came back wrong");
                       }
                     });
}

/// Building a Fresh from a vector allocates, copies in and uploads. It has `device_checksum()`, and a
/// static `empty_pools()`.
template <class Fresh>
Figure first_use(Index size) {
  const std::vector<double> source = random_values(0, size);
  const Checksum expected = host_checksum(size, [&](Index i) { return source[to_size(i)]; });
  std::optional<Fresh> fresh;
  return median_time(
      [&](int) {
        fresh.reset();
        Fresh::empty_pools();
      },
      [&](int) { fresh.emplace(source); },
      [&](int) { require(fresh->device_checksum() == expected, "the array arrived wrong"); });
}

template <class Bulk>
void add_bulk_moves(Suite& suite, const Contender& who, Index size) {
  suite.push_back({"row4/up_" + size_name(size), who, [=] { return bulk_up<Bulk>(size); }});
  suite.push_back({"row4/down_" + size_name(size), who, [=] { return bulk_down<Bulk>(size); }});
}

template <class Fresh>
void add_first_uses(Suite& suite, const Contender& who) {
  for (const Index size : bulk_sizes) {
    suite.push_back({"row4/first_use_" + size_name(size), who, [=] { return first_use<Fresh>(size); }});
  }
}

inline constexpr Index window_first = large / 2;
inline constexpr Index window_size = mib;

/// The kernel also reads this many values on each side of the window, which must still be the device's.
inline constexpr Index window_margin = 32;
inline constexpr Index read_first = window_first - window_margin;
inline constexpr Index read_size = window_size + 2 * window_margin;

/// The loops store twice their source, so that no compiler turns them into the copy.
enum class Rewrite : std::uint8_t { std_copy, index_loop, host_for_each };

/// A Windowed has `fill_on_device(seed)`, `rewrite(how, source)`, `read_on_device()`, and the
/// `checksum()` of what that read.
template <class Windowed>
Figure window(Rewrite how) {
  Windowed array;
  std::vector<double> source(to_size(window_size));
  const double factor = how == Rewrite::std_copy ? 1 : 2;
  return median_time(
      [&](int pass) {
        array.fill_on_device(pass);
        for (Index i = 0; i < window_size; ++i) {
          source[to_size(i)] = random_value(pass, i);
        }
      },
      [&](int) {
        array.rewrite(how, source.data());
        array.read_on_device();
      },
      [&](int pass) {
        const Checksum expected = host_checksum(read_size, [&](Index i) {
          const Index k = i - window_margin;
          return k >= 0 && k < window_size ? factor * source[to_size(k)] : random_value(pass, read_first + i);
        });
        require(array.checksum() == expected, "the kernel read a wrong window");
      });
}

template <class Windowed>
void add_windows(Suite& suite, const Contender& who) {
  suite.push_back({"row5/std_copy", who, [] { return window<Windowed>(Rewrite::std_copy); }});
  suite.push_back({"row5/index_loop", who, [] { return window<Windowed>(Rewrite::index_loop); }});
  suite.push_back({"row5/overwrite_for_each", who, [] { return window<Windowed>(Rewrite::host_for_each); }});
}

}  // namespace bench
