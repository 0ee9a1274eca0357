add_executable(shared_pages main.cpp)
target_link_libraries(shared_pages PRIVATE ferry::ferry)
ferry_strict_warnings(shared_pages)

if(FERRY_BUILD_TESTS)
  add_test(NAME shared_pages COMMAND shared_pages)
  set_tests_properties(shared_pages PROPERTIES SKIP_RETURN_CODE 77)
endif()
