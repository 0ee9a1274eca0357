cmake_minimum_required(VERSION 3.25...4.0)
project(ferry VERSION 0.1.0 DESCRIPTION "Host and GPU arrays for simulation codes" LANGUAGES CXX)

set(FERRY_BACKEND "" CACHE STRING "CUDA, HIP, CPU or EMULATED; if empty, the enabled languages decide")
option(FERRY_OPENMP "Run host loops on OpenMP threads where the compiler has OpenMP" ON)
option(FERRY_INSTALL "Add ferry's install rules" ON)
option(FERRY_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FERRY_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(FERRY_BUILD_BENCHMARKS "Build the benchmarks" OFF)

include(GNUInstallDirs)
include(cmake/ferry-backend.cmake)

add_library(ferry INTERFACE)
add_library(ferry::ferry ALIAS ferry)
target_compile_features(ferry INTERFACE cxx_std_20)
target_include_directories(ferry INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

_ferry_choose_backend(ferry)
get_target_property(FERRY_BACKEND ferry FERRY_BACKEND)
get_target_property(FERRY_DEVICE_LANGUAGE ferry FERRY_DEVICE_LANGUAGE)
message(STATUS "ferry: ${FERRY_BACKEND} back end")
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  if(FERRY_DEVICE_LANGUAGE STREQUAL "CUDA" AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # "native" is an error on a machine with no GPU, where nvcc's default stands.
    execute_process(COMMAND nvidia-smi -L OUTPUT_VARIABLE gpus ERROR_QUIET)
    if(gpus MATCHES "^GPU ")
      set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "CUDA architectures")
    endif()
  endif()
  enable_language(${FERRY_DEVICE_LANGUAGE})
endif()

# The back end's settings stay out of the exported target: one installation serves every back end, and
# ferry-config.cmake applies them again on the consumer's machine.
add_library(ferry_backend INTERFACE)
_ferry_apply_backend(ferry_backend)
target_link_libraries(ferry INTERFACE $<BUILD_INTERFACE:ferry_backend>)

if(FERRY_INSTALL)
  include(cmake/install.cmake)
endif()

if(FERRY_BUILD_TESTS OR FERRY_BUILD_EXAMPLES OR FERRY_BUILD_BENCHMARKS)
  include(cmake/development.cmake)
endif()
if(FERRY_BUILD_EXAMPLES)
  add_subdirectory(example)
endif()
if(FERRY_BUILD_TESTS)
  add_subdirectory(test)
endif()
if(FERRY_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
