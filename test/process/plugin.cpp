#include "plugin.hpp"

extern "C" [[gnu::visibility("default")]] const process_test::Plugin* test_plugin() {
  static const process_test::Plugin plugin{
      .pin = [](void* pointer, std::size_t bytes) { return new ferry::Pin(pointer, bytes); },
      .release = [](ferry::Pin* pin) { delete pin; },
      .pin_count = [](const void* pointer) { return static_cast<ferry::Index>(ferry::pin_count(pointer)); },
      .create = [](int value) { return new ferry::Array<int>{value, value}; },
      .read = [](const ferry::View<const int>& view) { return view[1]; },
      .destroy = [](ferry::Array<int>* array) { delete array; },
  };
  return &plugin;
}
