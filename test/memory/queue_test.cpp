#include "support/arrays.hpp"
#include "support/raw_device.hpp"

#include <array>
#include <random>

namespace queue_test {

using namespace ferry_test;
using ferry::Queue;

/// Adds `in` to `out`. On a GPU it first dawdles, so that a missing dependency shows.
void accumulate(const Queue& queue, View<int> out, View<const int> in, int dawdle = 2000) {
  const int spins = ferry::backend == ferry::Backend::cuda || ferry::backend == ferry::Backend::hip ? dawdle : 0;
  ferry::for_each(
      "accumulate", queue, out.size(), FERRY_LAMBDA(Index i) {
        auto noise = static_cast<unsigned>(i);
        for (int k = 0; k < spins; ++k) noise = (noise ^ noise >> 7) * 2654435761U | 1U;
        const Index same = spins > 0 ? i + 1 - (noise * noise & 3U) : i;  // an odd square is 1 modulo 4
        out[same] = (out[same] + in[same]) % 1000;
      });
}

void increment_rows(const Queue& queue, View<Array<int>> rows) {
  ferry::for_each(
      queue, rows.size(), FERRY_LAMBDA(Index r) {
        for (int& value : rows[r]) value += 1;
      });
}

TEST_CASE("Random work on several queues gives the results of running it in order") {
  FERRY_NEEDS_DEVICE();
  constexpr Index length = 64;
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    std::array<Queue, 3> queues{Queue(), Queue(), Queue(ferry::Stream())};
    // Rows 0 to 2 are in a nest, and the rest stand alone.
    Nest nest(3);
    std::array<Array<int>, 3> alone;
    std::array<Ints, 6> model;
    const auto array = [&](std::size_t k) -> Array<int>& { return k < 3 ? nest[static_cast<Index>(k)] : alone[k - 3]; };
    for (std::size_t k = 0; k < 6; ++k) model[k] = on_host(array(k) = counting(length, static_cast<int>(k)));

    for (int step = 0; step < 300; ++step) {
      CAPTURE(seed, step);
      const Queue& queue = queues[random() % 3];
      const std::size_t a = random() % 6;
      const std::size_t b = (a + 1 + random() % 5) % 6;
      const auto first = static_cast<Index>(random() % 2 * (random() % length));
      const auto count = static_cast<Index>(first == 0 ? length : 1 + static_cast<Index>(random()) % (length - first));
      switch (random() % 16) {
        case 0:
          REQUIRE(on_host(array(a)) == model[a]);
          break;
        case 1:
          array(a).view().subview(first, count)[0] = model[a][static_cast<std::size_t>(first)] = step;
          break;
        case 2:
          array(a) = array(b);
          model[a] = model[b];
          break;
        case 3:
          array(a).move(ferry::host, queue);
          break;
        case 4:
          array(a).move(queue);
          break;
        case 5:
          increment_rows(queue, nest.view());
          for (std::size_t k = 0; k < 3; ++k) {
            for (int& value : model[k]) ++value;
          }
          break;
        case 6:
          array(a).resize(length + step + 1);
          array(a).resize(length);
          break;
        case 7:
          if (random() % 2 == 0) {
            queues[random() % 2] = Queue();
          } else {
            array(a).drop_device_copy();
          }
          break;
        default:
          accumulate(queue, array(a).view().subview(first, count), array(b).cview().subview(first, count));
          for (auto i = static_cast<std::size_t>(first); i < static_cast<std::size_t>(first + count); ++i) {
            model[a][i] = (model[a][i] + model[b][i]) % 1000;
          }
      }
    }
    for (std::size_t k = 0; k < 6; ++k) REQUIRE(on_host(array(k)) == model[k]);
  }
}

TEST_CASE("An array that dies while another queue reads it keeps its values for that reader") {
  FERRY_NEEDS_DEVICE();
  const Queue reader;
  const Queue writer;
  Array<int> seen(1000);
  {
    const Array<int> source = counting(1000);
    accumulate(reader, seen.view(), source.cview(), 200'000);
  }
  Array<int> next = filled(1000, 7);
  const Array<int> ones = filled(1000, 1);
  accumulate(writer, next.view(), ones.cview(), 0);
  writer.wait();
  CHECK(on_host(seen) == on_host(counting(1000)));
  CHECK(on_host(next) == Ints(1000, 8));
}

TEST_CASE("Each launch sees its own values when the host changes them at once") {
  FERRY_NEEDS_DEVICE();
  constexpr Index launches = 2000;
  const Queue queue(ferry::Stream{});
  Array<int> input(1);
  Array<int> seen(launches);
  Ints expected;
  for (Index i = 0; i < launches; ++i) {
    input[0] = expected.emplace_back(static_cast<int>(i % 1000));
    accumulate(queue, seen.view().subview(i, 1), input.cview(), 100);
  }
  CHECK(on_host(seen) == expected);
}

TEST_CASE("Work on other data, or on other windows, is not waited for") {
  FERRY_NEEDS_EMULATED_DEVICE();
  const Queue one;
  const Queue other;
  Array<int> values(8);
  const Array<int> shared = filled(4, 1);
  shared.move(one);
  values.move(one);
  Array<int> ran(1);
  int* const flag = ran.data();  // only the emulated device can reach it
  const auto left = values.view().subview(0, 4);
  const auto in = shared.cview();
  ferry::for_each(one, 4, FERRY_LAMBDA(Index i) { *flag = left[i] = in[i]; });
  accumulate(other, values.view().subview(4, 4), in);
  other.wait();
  CHECK(*flag == 0);
  CHECK(on_host(values) == Ints(8, 1));
  CHECK(*flag == 1);
}

TEST_CASE("Raw work on a wrapped stream is ordered through data(queue)") {
  FERRY_NEEDS_DRIVER();
  ferry::Driver& driver = ferry::driver();
  ferry::StreamHandle stream = nullptr;
  REQUIRE(driver.create_stream(stream));
  {
    const Queue theirs(static_cast<ferry::Stream>(stream));
    const Queue mine;
    CHECK(theirs.stream() == stream);
    Array<int> from = counting(500);
    Array<int> to = filled(500, 9);
    const Array<int> ones = filled(500, 1);
    accumulate(mine, from.view(), ones.cview(), 100'000);
    int* const target = to.data(theirs);
    const int* const source = std::as_const(from).data(theirs);
    REQUIRE(driver.copy(target, source, 500 * sizeof(int), ferry::Direction::within_device, stream));
    accumulate(mine, from.view(), ones.cview(), 0);
    accumulate(mine, to.view(), ones.cview(), 0);
    CHECK(on_host(to) == on_host(counting(500, 2)));
  }
  CHECK(driver.destroy_stream(stream));
}

TEST_CASE("A steady loop of temporaries on a queue makes no driver allocation") {
  FERRY_NEEDS_DEVICE();
  const Queue queue;
  const Array<int> ones = filled(50'000, 1);
  Array<int> total(50'000);
  Index allocations = 0;
  for (int pass = 0; pass < 40; ++pass) {
    Array<int> temporary(50'000);
    accumulate(queue, temporary.view(), ones.cview(), 0);
    accumulate(queue, total.view(), temporary.cview(), 0);
    if (pass == 0) allocations = ferry::stats().driver_allocations;
  }
  CHECK(ferry::stats().driver_allocations == allocations);
  CHECK(on_host(total) == Ints(50'000, 40));
}

}  // namespace queue_test
