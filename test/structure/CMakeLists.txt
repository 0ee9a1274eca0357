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
add_layer_fault("an include of an entry" transfer/a.hpp "#include <ferry/memory/entry/b.hpp>" "includes ferry/memory")
add_layer_fault("a vendor condition" memory/a.hpp "#ifdef __CUDACC__" "has vendor code")
add_layer_fault("a vendor call" memory/a.hpp "return hipFree(p)" "has vendor code")
add_layer_fault("volatile" backend/a.hpp "using Flag = volatile int" "uses volatile")

# ---- Each header alone

# The emulated build takes every header but the vendors', and a GPU build takes its vendor's.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include_dir} ${include_dir}/ferry/*.hpp)
if(FERRY_BACKEND STREQUAL "EMULATED")
  list(FILTER headers EXCLUDE REGEX "^ferry/(backend/(cuda|hip|gpu)|interop/(thrust|cuda_))")
else()
  string(TOLOWER ${FERRY_BACKEND} own)
  if(NOT FERRY_DEVICE_LANGUAGE STREQUAL "CXX")
    string(APPEND own "|gpu")
  endif()
  set(interop "")
  if(FERRY_BACKEND STREQUAL "CUDA")
    set(interop "|interop/(thrust|cuda_)")
  endif()
  list(FILTER headers INCLUDE REGEX "^ferry/(backend/(${own})|ferry.hpp${interop})")
endif()

include(${PROJECT_SOURCE_DIR}/cmake/mpi.cmake)
find_package(Eigen3 QUIET NO_MODULE)
if(NOT MPI_CXX_FOUND)
  list(FILTER headers EXCLUDE REGEX "^ferry/mpi")
endif()
if(NOT TARGET Eigen3::Eigen)
  list(FILTER headers EXCLUDE REGEX "^ferry/interop/eigen")
endif()

list(TRANSFORM headers PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
ferry_omit(headers)
list(TRANSFORM headers REPLACE "^.*/structure/" "")

# Whether `header` includes `base`, through any others, and under no condition.
function(reaches header base result)
  get_property(found GLOBAL PROPERTY "reaches ${header} ${base}")
  if("${found}" STREQUAL "")
    set(found FALSE)
    file(STRINGS ${include_dir}/${header} lines REGEX "^#include <ferry/")
    list(TRANSFORM lines REPLACE "^#include <([^>]+)>.*" "\\1")
    foreach(included IN LISTS lines)
      if(included STREQUAL base)
        set(found TRUE)
      elseif(NOT found)
        reaches(${included} ${base} found)
      endif()
    endforeach()
    set_property(GLOBAL PROPERTY "reaches ${header} ${base}" ${found})
  endif()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# A header that includes one of these anyway starts from it precompiled, which hides nothing from the check.
set(bases "")
if(FERRY_BACKEND STREQUAL "EMULATED")
  set(bases ferry/algorithm/operands.hpp ferry/execution/for_each.hpp ferry/transfer/window.hpp
            ferry/transfer/ledger.hpp ferry/memory/device.hpp ferry/backend/select.hpp ferry/core/error.hpp)
endif()
set(only_parse $<$<COMPILE_LANGUAGE:CXX>:-fsyntax-only>
               $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-unused-command-line-argument>)
add_custom_target(ferry_headers_alone)
foreach(header IN LISTS headers)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
  # Twice, to prove the include guard.
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n#include <${header}>\n")
  ferry_device_sources(${source})
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${only_parse}")
  set(precompiled "")
  foreach(base IN LISTS bases)
    reaches(${header} ${base} found)
    if(found)
      set(precompiled <${base}>)
      break()
    endif()
  endforeach()
  string(MAKE_C_IDENTIFIER "ferry_alone${precompiled}" group)
  if(NOT TARGET ${group})
    add_library(${group} OBJECT EXCLUDE_FROM_ALL)
    ferry_strict_warnings(${group})
    target_link_libraries(${group} PRIVATE ferry::ferry $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>
                                           $<TARGET_NAME_IF_EXISTS:Eigen3::Eigen>)
    if(precompiled)
      target_precompile_headers(${group} PRIVATE ${precompiled})
    endif()
    add_dependencies(ferry_headers_alone ${group})
  endif()
  target_sources(${group} PRIVATE ${source})
endforeach()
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
