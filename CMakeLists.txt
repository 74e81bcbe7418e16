cmake_minimum_required(VERSION 3.20)
project(numlift VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

option(NUMLIFT_WERROR "Treat warnings as errors" OFF)
option(NUMLIFT_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(NUMLIFT_TESTS "Build the unit tests, if cmocka is found" ON)
set(NUMLIFT_DEPS_DIR "${CMAKE_BINARY_DIR}/deps" CACHE PATH "Where fetched sources are kept")
set(NUMLIFT_GATHER "" CACHE STRING "Only fill deps/, with the `sources` or `all` that is fetched")

# What is here need not be fetched. A source package has it, and `make deps` fills it.
set(CARRIED "${PROJECT_SOURCE_DIR}/deps")
if(SKBUILD_STATE STREQUAL "sdist")
  set(NUMLIFT_GATHER sources)
endif()

find_package(Threads REQUIRED)
include(cmake/Libraries.cmake)
include(cmake/TreeSitter.cmake)
if(NUMLIFT_GATHER)
  return()
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow>"
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
add_compile_definitions(_GNU_SOURCE NUMLIFT_VERSION="${PROJECT_VERSION}")
include_directories("${PROJECT_SOURCE_DIR}")
if(NUMLIFT_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Werror>)
endif()
if(NUMLIFT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

# A static library of every C file in the given folders.
function(add_component name)
  list(TRANSFORM ARGN APPEND "/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(${name} STATIC ${sources})
endfunction()

add_component(numlift_base base)
target_link_libraries(numlift_base PUBLIC Threads::Threads m)

add_component(numlift_engine rewrite/syntax rewrite/edit rewrite/library rewrite/analysis
              rewrite/analysis/location rewrite/conditions rewrite/engine recipes recipes/arrays
              recipes/common recipes/loops recipes/loops/ir recipes/loops/passes recipes/loops/emit
              recipes/port assess assess/gates assess/rules)
include(cmake/EmbedHelpers.cmake)
target_link_libraries(numlift_engine PUBLIC numlift_base tree_sitter pcre2)

add_component(numlift_git rewrite/git)
target_link_libraries(numlift_git PUBLIC numlift_base libgit2)

add_component(numlift_source rewrite/source)
target_link_libraries(numlift_source PUBLIC numlift_engine numlift_git pcre2 jansson)

add_component(numlift_kernels kernels)
target_link_libraries(numlift_kernels PUBLIC numlift_base ${CMAKE_DL_LIBS})
set_source_files_properties(kernels/plugin.c PROPERTIES
                            COMPILE_DEFINITIONS NUMLIFT_PRIVATE_LIBRARIES="../lib/numlift")
# A fused multiply-add would move the edge of the tolerance away from NumPy's.
target_compile_options(numlift_kernels PRIVATE -O3 -ffp-contract=off -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(kernels/lanes_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

include(cmake/Cuda.cmake)

add_subdirectory(verify)

add_component(numlift_cli driver cli cli/options cli/commands cli/reports cli/reports/check
              cli/reports/rewrite cli/reports/verify)
target_link_libraries(numlift_cli PUBLIC numlift_verify numlift_engine numlift_source numlift_git
                      jansson)

add_executable(numlift cli/main.c)
target_link_libraries(numlift PRIVATE numlift_cli)
include(cmake/Install.cmake)

# For bench/compare/kernel.py, which times the kernel and NumPy on the very same arrays.
set_target_properties(numlift_base numlift_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(bench_compare MODULE EXCLUDE_FROM_ALL bench/compare/entry.c)
target_link_libraries(bench_compare PRIVATE numlift_kernels)

pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
if(NUMLIFT_TESTS AND CMOCKA_FOUND)
  enable_testing()
  file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/test_*.c)
  foreach(source IN LISTS unit_tests)
    get_filename_component(name "${source}" NAME_WE)
    add_executable(${name} "${source}")
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/tests")
    target_link_libraries(${name} PRIVATE numlift_cli PkgConfig::CMOCKA)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endif()
