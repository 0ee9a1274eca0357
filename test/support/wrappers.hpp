#pragma once

#include "support/arrays.hpp"

#include <ferry/ferry.hpp>

namespace ferry_test {

/// The simplest wrapper with a hook: looks an index up in a table.
struct Lookup {
  View<const int> table;

  void move(ferry::Space space) { table.move(space); }
  FERRY_HOST_DEVICE int operator()(int x) const { return table[x]; }
};

/// A wrapper through which kernels write.
struct Counter {
  View<int> cells;
  int calls = 0;

  void move(ferry::Space space) { cells.move(space); }
  FERRY_HOST_DEVICE int operator()(int x) const { return cells[x]; }
};

/// A struct that owns its arrays.
struct Material {
  Array<int> samples;
  Array<Lookup> lookups;
  int offset = 0;

  void move(ferry::Space space) {
    samples.move(space);
    lookups.move(space);
  }
  FERRY_HOST_DEVICE int operator()(int x) const {
    int total = offset + samples[x];
    for (Index i = 0; i < lookups.size(); ++i) {
      total += lookups[i](x);
    }
    return total;
  }
};

/// An array of one element.
template <class Element>
Array<Element> array_of(const Element& element, const std::string& name = "holder") {
  Array<Element> result(name, 0);
  result.push_back(element);
  return result;
}

}  // namespace ferry_test
