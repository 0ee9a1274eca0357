add_test(NAME dead_oil COMMAND dead_oil --cells 30000)
add_test(NAME dead_oil_baseline
         COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/baseline.sh $<TARGET_FILE:dead_oil> "${FERRY_GEOS_DATA}")
add_test(NAME dead_oil_errors COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/errors.sh $<TARGET_FILE:dead_oil>)
set_tests_properties(dead_oil dead_oil_baseline dead_oil_errors PROPERTIES SKIP_RETURN_CODE 77)

find_package(Catch2 3.4 REQUIRED)
add_executable(dead_oil_tests host_side.cpp)
target_link_libraries(dead_oil_tests PRIVATE dead_oil_host Catch2::Catch2WithMain)
ferry_strict_warnings(dead_oil_tests)
add_test(NAME dead_oil_host_side COMMAND dead_oil_tests)
