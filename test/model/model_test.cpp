// Random operations on ferry's containers, each mirrored on plain vectors. A failure prints its seed and the steps
// that led to it. Set FERRY_MODEL_SEEDS to a larger number for a longer search.

#include "model/world.hpp"
#include "support/arrays.hpp"

#include <ferry/ferry.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace model_test {

constexpr Index steps_per_seed = 250;

template <class Rows>
constexpr int visit_rows(Rows&& rows, int key) {
  for (Index r = 0; r < rows.size(); ++r) {
    key = digest(key, rows[r]);
  }
  return key;
}

template <class Rows>
constexpr void stir_rows(Rows&& rows, int key) {
  for (Index r = 0; r < rows.size(); ++r) {
    stir(rows[r], key);
  }
}

/// Stirs each target with what the source holds, and returns a digest of all that it read.
template <class Wrappers>
constexpr int apply_wrappers(Wrappers&& wrappers, Index first, Index count, int key) {
  for (Index i = first; i < first + count; ++i) {
    key = digest(mix(key, wrappers[i].tag), wrappers[i].source);
    stir(wrappers[i].target, key);
  }
  return key;
}

template <class Rows>
void stir_kernel(bool device, Rows rows, int key) {
  launch(device, rows.size(), FERRY_LAMBDA(Index r) { stir(rows[r], key); });
}

template <class Rows>
void digest_kernel(bool device, Rows rows, View<int> out, int key) {
  launch(device, 1, FERRY_LAMBDA(Index) { out[0] = visit_rows(rows, key); });
}

void stir_deep_kernel(bool device, Array<Nest>& deep, int key) {
  const auto nests = deep.view();
  launch(device, nests.size(), FERRY_LAMBDA(Index i) { stir_rows(nests[i], key); });
}

void digest_deep_kernel(bool device, const Array<Nest>& deep, View<int> out, int key) {
  const auto nests = deep.cview();
  launch(
      device, 1, FERRY_LAMBDA(Index) {
        int state = key;
        for (Index i = 0; i < nests.size(); ++i) {
          state = visit_rows(nests[i], state);
        }
        out[0] = state;
      });
}

void apply_kernel(bool device, View<const Wrapper> wrappers, View<int> out, int key) {
  launch(device, 1, FERRY_LAMBDA(Index) { out[0] = apply_wrappers(wrappers, 0, wrappers.size(), key); });
}

void rewire_kernel(bool device, WrapperStep step, View<Wrapper> wrappers, View<int> stored) {
  launch(device, 1, FERRY_LAMBDA(Index) { step(wrappers, stored); });
}

class Model {
 public:
  explicit Model(unsigned seed) : seed_(seed), random_(seed) {
    // Each seed neglects some operations, so that the others run in longer chains than an even mix would give.
    for (const Operation& operation : operations()) {
      const Index weight = chance(25) ? 0 : operation.weight * (1 + below(3));
      deck_.insert(deck_.end(), static_cast<std::size_t>(weight), &operation);
    }
    deep_.real.resize(2);
    deep_.expected.resize(2);
    for (int i = 0; i < 6; ++i) {
      resize_nest();
      resize_wrappers();
    }
    for (int i = 0; i < 16; ++i) {
      resize_array();
    }
    for (int i = 0; i < 6; ++i) {
      rewire_on_host();
    }
  }

  void step() {
    const Operation& operation = *deck_[static_cast<std::size_t>(below(std::ssize(deck_)))];
    history_ += std::string("\n") + operation.name;
    (this->*operation.run)();
  }

  /// Reads everything on the host, through const access.
  void compare_all() {
    for (const auto& flat : flats_) {
      compare(flat.real, flat.expected);
    }
    for (auto& nest : nests_) {
      compare(nest.real, nest.expected);
    }
    expect(deep_.real.size() == deep_.expected.size(), "the deep array's size");
    for (Index i = 0; i < deep_.real.size(); ++i) {
      compare(std::as_const(deep_.real)[i], deep_.expected[i]);
    }
    expect(ragged_.real.size() == std::ssize(ragged_.expected), "the ragged array's size");
    for (Index r = 0; r < ragged_.real.size(); ++r) {
      expect(on_host(std::as_const(ragged_.real)[r]) == ragged_row(r), "a ragged row");
    }
    for (auto& wrappers : wrappers_) {
      expect(wrappers.real.size() == wrappers.expected.size(), "the number of wrappers");
      for (Index i = 0; i < wrappers.real.size(); ++i) {
        compare(std::as_const(wrappers.real)[i], wrappers.expected[i]);
      }
    }
    for (const auto& kept : kept_views_) {
      compare(kept.real, kept.expected);
    }
    compare_log();
  }

  [[nodiscard]] std::string story() const { return "seed " + std::to_string(seed_) + history_; }
  [[nodiscard]] int stale_launches() const { return stale_launches_; }
  [[nodiscard]] int wrapper_launches() const { return wrapper_launches_; }

 private:
  struct Operation {
    const char* name;
    Index weight;
    void (Model::*run)();
  };
  using Leaf = Twin<Array<int>*, Cells*>;
  using NestRef = Twin<Nest*, List<Cells>*>;
  using Viewed = Twin<View<int>, Window>;
  using Wrappers = Twin<Array<Wrapper>, List<ExpectedWrapper>>;

  static const std::vector<Operation>& operations() {
    static const std::vector<Operation> all{
        {"write on the host", 5, &Model::write_on_host},
        {"read on the host", 3, &Model::read_on_host},
        {"flat kernel", 8, &Model::flat_kernel},
        {"move or drop", 3, &Model::move_or_drop},
        {"resize an array", 2, &Model::resize_array},
        {"exchange arrays", 2, &Model::exchange_arrays},
        {"keep a view", 2, &Model::keep_view},
        {"keep a reference", 1, &Model::keep_reference},
        {"nest kernel", 5, &Model::nest_kernel},
        {"deep kernel", 3, &Model::deep_kernel},
        {"resize a nest", 1, &Model::resize_nest},
        {"exchange nests", 1, &Model::exchange_nests},
        {"ragged rows", 2, &Model::use_ragged},
        {"kernel through wrappers", 5, &Model::wrapper_kernel},
        {"rewire in a kernel", 4, &Model::rewire_in_kernel},
        {"rewire on the host", 2, &Model::rewire_on_host},
        {"use a wrapper on the host", 2, &Model::use_wrapper_on_host},
        {"resize wrappers", 1, &Model::resize_wrappers},
        {"exchange wrappers", 1, &Model::exchange_wrappers},
    };
    return all;
  }

  // Choices. The standard distributions differ between libraries, and a seed should mean the same everywhere.

  Index below(Index n) { return static_cast<Index>(random_() % static_cast<std::uint64_t>(n)); }
  bool chance(Index percent) { return below(100) < percent; }
  int any_key() { return static_cast<int>(below(1'000'000)); }

  template <class Range>
  auto& one_of(Range& range) {
    const Index i = below(std::ssize(range));
    note(std::to_string(i));
    return range[static_cast<std::size_t>(i)];
  }

  template <class Kind>
  Kind any_kind(Index kinds) {
    const Index kind = below(kinds);
    note("kind " + std::to_string(kind));
    return static_cast<Kind>(kind);
  }

  bool any_space() {
    const bool device = chance(80);
    note(device ? "device" : "host");
    return device;
  }

  /// Mostly tiny, and now and then longer than a page.
  Index any_length() { return chance(94) ? below(12) : below(1500); }

  /// A length that differs from `current`, because a resize that changes nothing may or may not make views stale.
  Index other_than(Index current, Index length) {
    length += length == current ? 1 : 0;
    note("to " + std::to_string(length));
    return length;
  }

  NestRef any_nest() {
    if (deep_.real.size() > 0 && chance(40)) {
      const Index i = below(deep_.real.size());
      note("deep " + std::to_string(i));
      return {&deep_.real[i], &deep_.expected[i]};
    }
    note("nest");
    auto& nest = one_of(nests_);
    return {&nest.real, &nest.expected};
  }

  Leaf any_array() {
    if (!kept_references_.empty() && chance(30)) {
      note("reference");
      return one_of(kept_references_);
    }
    if (chance(55)) {
      const NestRef nest = any_nest();
      if (nest.real->size() > 0) {
        const Index r = below(nest.real->size());
        note("row " + std::to_string(r));
        return {&(*nest.real)[r], &(*nest.expected)[r]};
      }
    }
    note("flat");
    auto& flat = one_of(flats_);
    return {&flat.real, &flat.expected};
  }

  /// A window that is not stale. An empty one belongs to no array, so that it never goes stale either.
  Viewed fresh_view(bool overwrite = false) {
    const Leaf leaf = any_array();
    const Index size = leaf.expected->size();
    if (size == 0) {
      return {};
    }
    Viewed whole{overwrite ? leaf.real->overwrite() : leaf.real->view(), leaf.expected->view()};
    if (chance(35)) {
      return whole;
    }
    const Index first = below(size);
    const Index count = 1 + below(size - first);
    note("[" + std::to_string(first) + " +" + std::to_string(count) + "]");
    return {whole.real.subview(first, count), whole.expected.subview(first, count)};
  }

  Viewed any_view() {
    if (chance(25)) {
      note("kept view");
      return one_of(kept_views_);
    }
    return fresh_view();
  }

  // Checks

  void note(const std::string& detail) { history_ += ", " + detail; }

  static void expect(bool holds, const char* what) {
    if (!holds) {
      throw std::logic_error(std::string("the model disagrees about ") + what);
    }
  }

  /// Runs `real`, which must throw StaleView exactly if `stale`, and returns whether it went through.
  bool attempt(bool stale, const std::function<void()>& real) {
    bool threw = false;
    try {
      real();
    } catch (const ferry::StaleView&) {
      threw = true;
    }
    expect(threw == stale, stale ? "a stale view, which went unreported" : "a good view, which was called stale");
    return !threw;
  }

  bool attempt_launch(bool stale, const std::function<void()>& real) {
    note(stale ? "stale" : "runs");
    stale_launches_ += stale ? 1 : 0;
    return attempt(stale, real);
  }

  static void compare(const Array<int>& real, const Cells& expected) {
    expect(on_host(real) == expected.view().values(), "an array's values");
  }

  static void compare(const Nest& real, List<Cells>& expected) {
    expect(real.size() == expected.size(), "a nest's size");
    for (Index r = 0; r < real.size(); ++r) {
      compare(real[r], expected[r]);
    }
  }

  void compare(View<const int> real, const Window& expected) {
    Ints seen;
    if (attempt(expected.stale(), [&] { seen = on_host(real); })) {
      expect(seen == expected.values(), "a view's values");
    }
  }

  void compare(const Wrapper& real, const ExpectedWrapper& expected) {
    expect(real.tag == expected.tag, "a wrapper's tag");
    compare(real.source, expected.source);
    compare(real.target, expected.target);
  }

  /// Kernels leave what they saw in a log that is read later, so that looking does not force a wait.
  View<int> log_slot() { return log_.real.view().subview(std::ssize(log_.expected), 1); }

  void compare_log() {
    const Ints seen = on_host(log_.real.cview().subview(0, std::ssize(log_.expected)));
    const auto wrong = std::mismatch(seen.begin(), seen.end(), log_.expected.begin()).first;
    if (wrong != seen.end()) {
      expect(false, ("what a kernel saw, in log entry " + std::to_string(wrong - seen.begin())).c_str());
    }
  }

  void log(int expected) {
    note("log entry " + std::to_string(log_.expected.size()));
    log_.expected.push_back(expected);
  }

  // Operations on arrays of values

  void write_on_host() {
    const int key = any_key();
    if (chance(50)) {
      const Viewed view = any_view();
      if (attempt(view.expected.stale(), [&] { stir(view.real, key); })) {
        stir(view.expected, key);
      }
    } else if (const Leaf leaf = any_array(); leaf.expected->size() > 0) {
      // A store that reads nothing first, and leaves the other elements to be preserved.
      const Index i = below(leaf.expected->size());
      (chance(50) ? (*leaf.real)[i] : leaf.real->data()[i]) = key;
      leaf.expected->view()[i] = key;
    }
  }

  void read_on_host() {
    if (chance(20)) {
      auto& nest = one_of(nests_);
      if (nest.real.size() > 0) {
        const Index r = below(nest.real.size());
        compare(std::as_const(nest.real)[r], nest.expected[r]);
      }
    } else {
      const Viewed view = any_view();
      compare(view.real, view.expected);
    }
  }

  void flat_kernel() {
    using Kind = FlatStep::Kind;
    const bool device = any_space();
    FlatStep step{any_kind<Kind>(4), any_key()};
    Viewed in;
    if (step.kind == Kind::combine || step.kind == Kind::digest) {
      in = any_view();
    }
    if (step.kind == Kind::digest) {
      if (attempt_launch(in.expected.stale(), [&] { run(device, step, log_slot(), in.real); })) {
        log(digest(step.key, in.expected));
      }
      return;
    }
    if (in.expected.size() == 0 && step.kind == Kind::combine) {
      step.kind = Kind::fill;
    }
    const bool overwrite = step.kind != Kind::stir && chance(60);
    note(overwrite ? "overwrites" : "writes");
    const Viewed out = overwrite ? fresh_view(true) : any_view();
    if (attempt_launch(in.expected.stale() || out.expected.stale(), [&] { run(device, step, out.real, in.real); })) {
      step(out.expected, in.expected);
    }
  }

  void move_or_drop() {
    const ferry::Space space = any_space() ? ferry::Space(ferry::device) : ferry::Space(ferry::host);
    switch (any_kind<int>(9)) {
      case 0:
        return any_array().real->move(space);
      case 1:
        return fresh_view().real.move(space);
      case 2:
        return any_array().real->drop_device_copy();
      case 3:
        return any_nest().real->move(space);
      case 4:
        return any_nest().real->drop_device_copy();
      case 5:
        return deep_.real.move(space);
      case 6:
        return one_of(wrappers_).real.drop_device_copy();
      case 7: {
        Wrappers& wrappers = one_of(wrappers_);
        if (!holds_stale(wrappers, 0, wrappers.expected.size())) {
          wrappers.real.move(space);
        }
        return;
      }
      default:
        return ferry::wait();
    }
  }

  void resize_array() {
    const Leaf leaf = any_array();
    const Index size = leaf.expected->size();
    if (chance(25)) {
      note("append");
      const int key = any_key();
      leaf.real->push_back(key);
      leaf.expected->resize(size + 1);
      leaf.expected->view()[size] = key;
    } else {
      const Index length = other_than(size, any_length());
      leaf.real->resize(length);
      leaf.expected->resize(length);
    }
  }

  /// Swaps, copies or moves `b` to `a`.
  template <class T>
  static void exchange(int kind, T& a, T& b) {
    if (kind == 0) {
      std::swap(a, b);
    } else if (kind == 1) {
      a = b;
    } else if (kind == 2) {
      a = T(b);
    } else {
      a = std::move(b);
      b = T();
    }
  }

  template <class Pointers>
  void exchange(const Pointers& a, const Pointers& b) {
    if (a.real != b.real) {
      const int kind = any_kind<int>(4);
      exchange(kind, *a.real, *b.real);
      exchange(kind, *a.expected, *b.expected);
    }
  }

  void exchange_arrays() {
    const Leaf a = any_array();
    exchange(a, any_array());
  }

  void keep_view() {
    const Viewed view = fresh_view();
    one_of(kept_views_) = view;
  }

  void keep_reference() { kept_references_.push_back(any_array()); }

  // Operations on nests

  void nest_kernel() {
    const bool device = any_space();
    const int key = any_key();
    const NestRef nest = any_nest();
    const Index size = nest.expected->size();
    const Index first = chance(70) ? 0 : below(size + 1);
    const Index count = chance(70) ? size - first : below(size - first + 1);
    note("[" + std::to_string(first) + " +" + std::to_string(count) + "]");
    if (chance(50)) {
      note("writes");
      stir_kernel(device, nest.real->view().subview(first, count), key);
      for (Index r = first; r < first + count; ++r) {
        stir((*nest.expected)[r].view(), key);
      }
    } else {
      digest_kernel(device, nest.real->cview().subview(first, count), log_slot(), key);
      int state = key;
      for (Index r = first; r < first + count; ++r) {
        state = digest(state, (*nest.expected)[r].view());
      }
      log(state);
    }
  }

  void deep_kernel() {
    const bool device = any_space();
    const bool writes = chance(50);
    int key = any_key();
    if (writes) {
      note("writes");
      stir_deep_kernel(device, deep_.real, key);
    } else {
      digest_deep_kernel(device, deep_.real, log_slot(), key);
    }
    for (const List<Cells>& nest : deep_.expected.items) {
      for (const Cells& row : nest.items) {
        if (writes) {
          stir(row.view(), key);
        } else {
          key = digest(key, row.view());
        }
      }
    }
    if (!writes) {
      log(key);
    }
  }

  void resize_nest() {
    kept_references_.clear();
    if (chance(15)) {
      const Index size = other_than(deep_.expected.size(), 1 + below(3));
      deep_.real.resize(size);
      deep_.expected.resize(size);
      return;
    }
    const NestRef nest = any_nest();
    if (chance(30)) {
      note("append");
      auto& flat = one_of(flats_);
      nest.real->push_back(flat.real);
      nest.expected->items.push_back(flat.expected);
    } else {
      const Index size = other_than(nest.expected->size(), below(6));
      nest.real->resize(size);
      nest.expected->resize(size);
    }
  }

  void exchange_nests() {
    kept_references_.clear();
    const NestRef a = any_nest();
    exchange(a, any_nest());
  }

  Ints& ragged_row(Index r) { return ragged_.expected[static_cast<std::size_t>(r)]; }

  void use_ragged() {
    const int key = any_key();
    const int kind = ragged_.expected.empty() ? 0 : any_kind<int>(5);
    if (kind == 0) {
      const Viewed row = fresh_view();
      ragged_.real.append_row(row.real);
      ragged_.expected.push_back(row.expected.values());
    } else if (kind == 1) {
      stir_kernel(any_space(), ragged_.real.view(), key);
      for (Ints& row : ragged_.expected) {
        stir(row, key);
      }
    } else if (kind == 2) {
      digest_kernel(any_space(), ragged_.real.cview(), log_slot(), key);
      int state = key;
      for (const Ints& row : ragged_.expected) {
        state = digest(state, row);
      }
      log(state);
    } else {
      const Index r = below(ragged_.real.size());
      if (kind == 3) {
        stir(ragged_.real[r], key);
      } else {
        run(any_space(), {FlatStep::Kind::stir, key}, ragged_.real[r], {});
      }
      stir(ragged_row(r), key);
    }
  }

  // Operations on wrappers

  static bool holds_stale(Wrappers& wrappers, Index first, Index count) {
    const auto begin = wrappers.expected.items.begin() + first;
    return std::any_of(begin, begin + count, [](const auto& w) { return w.source.stale() || w.target.stale(); });
  }

  /// Without this, nearly every launch would meet a stale view.
  void repair(Wrappers& wrappers) {
    for (Index i = 0; i < wrappers.expected.size(); ++i) {
      if (wrappers.expected[i].source.stale()) {
        point(wrappers, i, false);
      }
      if (wrappers.expected[i].target.stale()) {
        point(wrappers, i, true);
      }
    }
  }

  void point(Wrappers& wrappers, Index i, bool target) {
    note((target ? "target of " : "source of ") + std::to_string(i));
    const Viewed view = fresh_view();
    if (target) {
      wrappers.real[i].target = view.real;
      wrappers.expected[i].target = view.expected;
    } else {
      wrappers.real[i].source = view.real;
      wrappers.expected[i].source = view.expected;
    }
  }

  void wrapper_kernel() {
    const bool device = any_space();
    const int key = any_key();
    Wrappers& wrappers = one_of(wrappers_);
    const Index size = wrappers.expected.size();
    const Index first = chance(70) ? 0 : below(size + 1);
    const Index count = chance(70) ? size - first : below(size - first + 1);
    note("[" + std::to_string(first) + " +" + std::to_string(count) + "]");
    if (attempt_launch(holds_stale(wrappers, first, count),
                       [&] { apply_kernel(device, wrappers.real.cview().subview(first, count), log_slot(), key); })) {
      log(apply_wrappers(wrappers.expected, first, count, key));
      ++wrapper_launches_;
    } else if (chance(80)) {
      repair(wrappers);
    }
  }

  void rewire_in_kernel() {
    const bool device = any_space();
    Wrappers& wrappers = one_of(wrappers_);
    const Index size = wrappers.expected.size();
    if (size == 0) {
      return;
    }
    const WrapperStep step{any_kind<WrapperStep::Kind>(6), below(size), below(size)};
    note(std::to_string(step.a) + " from " + std::to_string(step.b));
    const bool stores = step.kind == WrapperStep::Kind::store_source || step.kind == WrapperStep::Kind::store_target;
    const Viewed stored = stores ? any_view() : Viewed{};
    if (attempt_launch(holds_stale(wrappers, 0, size) || stored.expected.stale(),
                       [&] { rewire_kernel(device, step, wrappers.real.view(), stored.real); })) {
      step(wrappers.expected, stored.expected);
    } else if (chance(80)) {
      repair(wrappers);
    }
  }

  void rewire_on_host() {
    Wrappers& wrappers = one_of(wrappers_);
    if (wrappers.expected.size() > 0) {
      const Index i = below(wrappers.expected.size());
      point(wrappers, i, chance(50));
    }
  }

  void use_wrapper_on_host() {
    Wrappers& wrappers = one_of(wrappers_);
    if (wrappers.expected.size() == 0) {
      return;
    }
    const Index i = below(wrappers.expected.size());
    const Wrapper& real = std::as_const(wrappers.real)[i];
    const ExpectedWrapper& expected = wrappers.expected[i];
    const int kind = any_kind<int>(3);
    const int key = any_key();
    if (kind == 0) {
      compare(real, expected);
    } else if (kind == 1) {
      one_of(kept_views_) = {real.target, expected.target};
    } else if (attempt(expected.target.stale(), [&] { stir(real.target, key); })) {
      stir(expected.target, key);
    }
  }

  void resize_wrappers() {
    Wrappers& wrappers = one_of(wrappers_);
    const Index size = other_than(wrappers.expected.size(), 1 + below(5));
    wrappers.real.resize(size);
    wrappers.expected.resize(size);
  }

  void exchange_wrappers() {
    Wrappers& a = one_of(wrappers_);
    Wrappers& b = one_of(wrappers_);
    using Pointers = Twin<Array<Wrapper>*, List<ExpectedWrapper>*>;
    exchange(Pointers{&a.real, &a.expected}, Pointers{&b.real, &b.expected});
  }

  unsigned seed_;
  std::mt19937_64 random_;
  std::vector<const Operation*> deck_;
  std::string history_;
  int stale_launches_ = 0;
  int wrapper_launches_ = 0;

  std::array<Twin<Array<int>, Cells>, 3> flats_;
  std::array<Twin<Nest, List<Cells>>, 2> nests_;
  Twin<Array<Nest>, List<List<Cells>>> deep_;
  Twin<ferry::ArrayOfArrays<int>, std::vector<Ints>> ragged_;
  std::array<Wrappers, 2> wrappers_;
  std::array<Viewed, 3> kept_views_;
  std::vector<Leaf> kept_references_;
  Twin<Array<int>, Ints> log_{Array<int>("log", steps_per_seed), {}};
};

void search(unsigned usual_seeds, Index steps_between_comparisons) {
  const char* wanted = std::getenv("FERRY_MODEL_SEEDS");
  const unsigned seeds = wanted != nullptr ? static_cast<unsigned>(std::stoul(wanted)) : usual_seeds;
  int stale_launches = 0;
  int wrapper_launches = 0;
  const Meter meter;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    Model model(seed);
    try {
      for (Index step = 1; step <= steps_per_seed; ++step) {
        model.step();
        if (step % steps_between_comparisons == 0) {
          model.compare_all();
        }
      }
    } catch (const std::exception& failure) {
      FAIL(model.story() << "\n" << failure.what());
    }
    stale_launches += model.stale_launches();
    wrapper_launches += model.wrapper_launches();
  }
  CHECK(meter.host_bytes_in_use() == 0);
  CHECK(meter.device_bytes_in_use() == 0);

  // The search must keep reaching both outcomes, or it proves little.
  CHECK(stale_launches > 0);
  CHECK(wrapper_launches > stale_launches / 2);
}

TEST_CASE("Random operations agree with plain vectors after every step", "[model]") {
  FERRY_NEEDS_DEVICE();
  search(20, 1);
}

// Comparing brings everything home, so only rare comparisons let data that lives on the device meet later steps.
TEST_CASE("Random operations agree with plain vectors when the host rarely looks", "[model]") {
  FERRY_NEEDS_DEVICE();
  search(150, steps_per_seed / 2);
}

}  // namespace model_test
