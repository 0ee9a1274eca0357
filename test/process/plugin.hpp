#pragma once

#include <ferry/ferry.hpp>

#include <cstddef>

namespace process_test {

/// What a plugin does for the program that loads it, each with the plugin's own copy of ferry's code.
struct Plugin {
  ferry::Pin* (*pin)(void* pointer, std::size_t bytes);
  void (*release)(ferry::Pin* pin);
  ferry::Index (*pin_count)(const void* pointer);
  ferry::Array<int>* (*create)(int value);
  int (*read)(const ferry::View<const int>& view);
  void (*destroy)(ferry::Array<int>* array);
};

}  // namespace process_test
