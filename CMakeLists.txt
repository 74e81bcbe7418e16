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

include(cmake/Layers.cmake)
add_layer(base)
add_layer(rewrite/syntax ON base)
add_layer(rewrite/git ON base)
add_layer(rewrite/source ON syntax git)
add_layer(rewrite/library ON syntax)
add_layer(rewrite/analysis ON library)
add_layer(rewrite/edit ON analysis)
add_layer(rewrite/conditions ON edit)
add_layer(rewrite/engine ON conditions)
add_layer(recipes ON engine)
add_layer(assess ON recipes)
add_layer(kernels ON base APART cuda)
add_layer(verify ON kernels source assess APART preload)
add_layer(driver ON verify)
add_layer(cli ON driver)

target_link_libraries(numlift_base PUBLIC Threads::Threads m)
target_link_libraries(numlift_syntax PRIVATE tree_sitter)
target_link_libraries(numlift_git PRIVATE libgit2)
target_link_libraries(numlift_source PRIVATE pcre2 jansson)
target_link_libraries(numlift_kernels PUBLIC ${CMAKE_DL_LIBS})
target_link_libraries(numlift_verify PUBLIC jansson)

include(cmake/EmbedHelpers.cmake)
set_source_files_properties(kernels/plugin.c PROPERTIES
                            COMPILE_DEFINITIONS NUMLIFT_PRIVATE_LIBRARIES="../lib/numlift")
# A fused multiply-add would move the edge of the tolerance away from NumPy's.
target_compile_options(numlift_kernels PRIVATE -O3 -ffp-contract=off -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(kernels/lanes_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

include(cmake/Cuda.cmake)

add_subdirectory(verify)

add_executable(numlift cli/main.c)
target_link_libraries(numlift PRIVATE numlift_cli)
include(cmake/Install.cmake)

# For bench/compare/kernel.py, which times the kernel and NumPy on the very same arrays.
set_target_properties(numlift_base numlift_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(bench_compare MODULE EXCLUDE_FROM_ALL bench/compare/entry.c)
target_link_libraries(bench_compare PRIVATE numlift_kernels)

if(NUMLIFT_TESTS)
  add_executable(compare_trees tests/syntax/compare_trees.c)
  set_target_properties(compare_trees PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/tests")
  target_link_libraries(compare_trees PRIVATE numlift_source)
  add_executable(library_inspect tests/library/inspect.c)
  set_target_properties(library_inspect PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/tests")
  target_link_libraries(library_inspect PRIVATE numlift_analysis jansson)
endif()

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
  add_test(NAME upward_includes_are_refused
           COMMAND "${CMAKE_COMMAND}" "-DFILES=${PROJECT_SOURCE_DIR}/driver/settings.h"
                   "-DVISIBLE=base;driver" -P "${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake")
  set_tests_properties(upward_includes_are_refused PROPERTIES
                       PASS_REGULAR_EXPRESSION "Error.*it includes verify/verify.h")
endif()
