#pragma once

#include <ferry/core/macros.hpp>

#include <string_view>

namespace ferry::inline FERRY_ABI::detail {

/// The name of `T` for messages. It needs no RTTI.
template <class T>
std::string_view type_name() {
  const std::string_view signature = __PRETTY_FUNCTION__;
  const auto first = signature.find("T = ") + 4;
  const auto last = signature.find(';', first);
  return signature.substr(first, (last == std::string_view::npos ? signature.size() - 1 : last) - first);
}

}  // namespace ferry::inline FERRY_ABI::detail
