find_package(benchmark 1.7 REQUIRED)

set(device_sources
    with_ferry/bulk.cpp with_ferry/changes.cpp with_ferry/kernels.cpp with_ferry/launches.cpp with_ferry/memory.cpp
    with_ferry/nests.cpp with_ferry/pins.cpp with_ferry/queues.cpp)

# The baselines are CUDA, which nvcc also takes when it builds HIP. Elsewhere ferry runs alone.
get_target_property(hip_platform ferry FERRY_HIP_PLATFORM)
if(FERRY_BACKEND STREQUAL "CUDA" OR hip_platform STREQUAL "NVIDIA")
  list(APPEND device_sources
       baselines/bulk.cpp baselines/cub.cpp baselines/kernels.cpp baselines/launches.cpp baselines/nests.cpp
       baselines/pins.cpp baselines/thrust.cpp)
  set(definitions FERRY_BENCH_BASELINES)
endif()

add_executable(ferry_benchmarks main.cpp harness/measure.cpp harness/summary.cpp harness/worker.cpp ${device_sources})
ferry_device_sources(${device_sources})
ferry_strict_warnings(ferry_benchmarks)
target_compile_definitions(ferry_benchmarks PRIVATE ${definitions})
target_include_directories(ferry_benchmarks PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ferry_benchmarks PRIVATE ferry::ferry benchmark::benchmark)
