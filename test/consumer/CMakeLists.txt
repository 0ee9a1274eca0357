# A project of someone else's that uses ferry. `run` copies it out of the checkout, with dead_oil's sources.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX ${DEVICE_LANGUAGE})

if(FERRY_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(ferry GIT_REPOSITORY ${FERRY_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(ferry)
elseif(FERRY_FOLDER)
  add_subdirectory(${FERRY_FOLDER} ferry)
else()
  find_package(ferry 0.1 REQUIRED)
endif()

file(GLOB sources dead_oil/*.cpp)
add_executable(dead_oil ${sources})
ferry_device_sources(dead_oil/reservoir.cpp)
set_target_properties(dead_oil PROPERTIES UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
target_link_libraries(dead_oil PRIVATE ferry::ferry)
target_compile_definitions(dead_oil PRIVATE FERRY_DEAD_OIL_TABLES="${CMAKE_CURRENT_SOURCE_DIR}/dead_oil/tables")

# One array passes between a file that the C++ compiler builds and one that the GPU's compiler builds.
add_executable(mixed mixed/main.cpp mixed/kernel.cpp)
ferry_device_sources(mixed/kernel.cpp)
set_target_properties(mixed PROPERTIES UNITY_BUILD ON)
target_link_libraries(mixed PRIVATE ferry::ferry)
target_compile_definitions(mixed PRIVATE FERRY_EXPECTED_BACKEND=${EXPECTED_BACKEND})
