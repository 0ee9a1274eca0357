#include "support/arrays.hpp"

#include <ferry/ferry.hpp>

#include <catch2/catch_test_macros.hpp>

#include <exception>
#include <string>
#include <type_traits>
#include <typeinfo>

namespace vocabulary_test {

using namespace ferry_test;

TEST_CASE("Index is a signed 64-bit integer", "[core]") {
  STATIC_CHECK(std::is_integral_v<Index>);
  STATIC_CHECK(std::is_signed_v<Index>);
  STATIC_CHECK(sizeof(Index) == 8);
}

TEST_CASE("The host and device tags convert to spaces that compare", "[core]") {
  ferry::Space space = ferry::host;
  CHECK((space == ferry::host));
  CHECK((space != ferry::device));
  space = ferry::device;
  CHECK((space == ferry::device));
  CHECK((space != ferry::host));
}

TEST_CASE("A stale view can be caught as a ferry error or as a standard exception", "[core]") {
  STATIC_CHECK(std::is_convertible_v<ferry::StaleView*, ferry::Error*>);
  STATIC_CHECK(std::is_convertible_v<ferry::Error*, std::exception*>);
}

TEST_CASE("Owners move and die without throwing, and views need no destructor", "[core]") {
  STATIC_CHECK(std::is_nothrow_destructible_v<Nest>);
  STATIC_CHECK(std::is_nothrow_move_constructible_v<Nest>);
  STATIC_CHECK(std::is_nothrow_move_assignable_v<Nest>);
  STATIC_CHECK(std::is_nothrow_move_constructible_v<ferry::ArrayOfArrays<int>>);
  STATIC_CHECK(std::is_trivially_destructible_v<View<int>>);
  STATIC_CHECK(std::is_trivially_destructible_v<ferry::ArrayOfArraysView<int>>);
}

TEST_CASE("A view can gain constness but not lose it", "[core]") {
  STATIC_CHECK(std::is_convertible_v<View<int>, View<const int>>);
  STATIC_CHECK_FALSE(std::is_constructible_v<View<int>, View<const int>>);
}

TEST_CASE("Symbols carry the name of their back end", "[core]") {
  std::string name = "emulated";
  if (ferry::backend == ferry::Backend::cuda) {
    name = "cuda";
  } else if (ferry::backend == ferry::Backend::hip) {
    name = "hip";
  } else if (ferry::backend == ferry::Backend::cpu) {
    name = "cpu";
  }
  CHECK_THAT(typeid(Array<int>).name(), Catch::Matchers::ContainsSubstring(name));
  CHECK_THAT(typeid(ferry::Error).name(), Catch::Matchers::ContainsSubstring(name));
}

}  // namespace vocabulary_test
