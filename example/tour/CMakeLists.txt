add_executable(tour main.cpp)
ferry_device_sources(main.cpp)
target_link_libraries(tour PRIVATE ferry::ferry)
ferry_strict_warnings(tour)

if(FERRY_BUILD_TESTS)
  add_test(NAME tour COMMAND tour)
  set_tests_properties(tour PROPERTIES SKIP_RETURN_CODE 77)
endif()
