# Tests of the source itself. Those that need the compiler build a target that is left out of the ordinary build.
set(include_dir ${PROJECT_SOURCE_DIR}/include)
set(build_target ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --config $<CONFIG> --target)

function(add_failure_test name expected)
  add_test(NAME "${name}" COMMAND ${CMAKE_COMMAND} "-DEXPECTED=${expected}"
           -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_error.cmake -- ${ARGN})
endfunction()

# ---- Layers

set(check_layers -P ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.cmake)
add_test(NAME "The headers keep to their layers" COMMAND ${CMAKE_COMMAND} -DROOT=${include_dir}/ferry ${check_layers})

function(add_layer_fault name header text expected)
  string(MAKE_C_IDENTIFIER "${name}" folder)
  file(CONFIGURE OUTPUT ${folder}/${header} CONTENT "${text}\n")
  add_failure_test("The layer check finds ${name}" "${header}: ${expected}"
                   ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_BINARY_DIR}/${folder} ${check_layers})
endfunction()
add_layer_fault("an include of a later layer" core/a.hpp "#include <ferry/memory/b.hpp>" "includes ferry/memory")
add_layer_fault("a relative include of a later layer" core/a.hpp "#include \"../memory/b.hpp\"" "includes ferry/memory")
add_layer_fault("a vendor condition" memory/a.hpp "#ifdef __CUDACC__" "has vendor code")
add_layer_fault("a vendor call" memory/a.hpp "return hipFree(p)" "has vendor code")
add_layer_fault("volatile" backend/a.hpp "using Flag = volatile int" "uses volatile")

# ---- Each header alone

# The emulated build takes every header but the vendors', and a GPU build takes its vendor's.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include_dir} ${include_dir}/ferry/*.hpp)
if(FERRY_BACKEND STREQUAL "EMULATED")
  list(FILTER headers EXCLUDE REGEX "^ferry/backend/(cuda|hip|gpu)")
else()
  string(TOLOWER ${FERRY_BACKEND} own)
  if(NOT FERRY_DEVICE_LANGUAGE STREQUAL "CXX")
    string(APPEND own "|gpu")
  endif()
  list(FILTER headers INCLUDE REGEX "^ferry/(backend/(${own})|ferry.hpp)")
endif()

set(sources "")
foreach(header IN LISTS headers)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
  # Twice, to prove the include guard.
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n#include <${header}>\n")
  list(APPEND sources ${source})
endforeach()
add_library(ferry_headers_alone OBJECT EXCLUDE_FROM_ALL ${sources})
ferry_device_sources(${sources})
ferry_strict_warnings(ferry_headers_alone)
target_link_libraries(ferry_headers_alone PRIVATE ferry::ferry)
add_test(NAME "Each header compiles alone" COMMAND ${build_target} ferry_headers_alone)
set_tests_properties("Each header compiles alone" PROPERTIES RUN_SERIAL ON)

# ---- Code that must not compile

# add_refusal(<test name> <file in refused/> <expected message> [DEVICE])
function(add_refusal name stem expected)
  add_library(refused_${stem} OBJECT EXCLUDE_FROM_ALL refused/${stem}.cpp)
  target_link_libraries(refused_${stem} PRIVATE ferry::ferry)
  if("DEVICE" IN_LIST ARGN)
    ferry_device_sources(refused/${stem}.cpp)
  endif()
  add_failure_test("${name}" "${expected}" ${build_target} refused_${stem})
  set_tests_properties("${name}" PROPERTIES RESOURCE_LOCK build_tree)
endfunction()

if(FERRY_BACKEND STREQUAL "EMULATED")
  set(lists_macros "error[^\n]*FERRY_BACKEND_CUDA[^\n]*HIP[^\n]*CPU[^\n]*EMULATED")
  add_refusal("With no back end the header lists the macros" no_backend "${lists_macros}")
  add_refusal("With two back ends the header asks for one" two_backends "error[^\n]*exactly one")
  add_refusal("A view of a temporary does not compile" view_of_temporary "error[^\n]*deleted[^\n]*view")
elseif(NOT FERRY_DEVICE_LANGUAGE STREQUAL "CXX")
  add_refusal("A device loop in a plain C++ file names the compilers it needs" device_loop_in_host_file
              "error[^\n]*nvcc or hipcc")
  add_refusal("A kernel that captures this implicitly does not compile" implicit_this
              "error[^\n]*implicit[^\n]*capture of .this." DEVICE)
  add_refusal("A kernel that calls a host function does not compile" host_call "error[^\n]*__host__ function" DEVICE)
endif()

get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES LABELS structure)
