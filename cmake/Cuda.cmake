# Builds the CUDA plug-in if it can. That takes nvcc, and the headers of cuBLAS, cuRAND and NCCL,
# which may be the toolkit's, the system's, or those of NVIDIA's Python packages.
set(NUMLIFT_CUDA AUTO CACHE STRING "Build the CUDA plug-in: ON, OFF, or AUTO if the toolkit is found")

macro(go_without_cuda reason)
  if(NUMLIFT_CUDA STREQUAL "AUTO")
    message(STATUS "The CUDA plug-in is left out: ${reason}")
    return()
  endif()
  message(FATAL_ERROR "The CUDA plug-in cannot be built: ${reason}")
endmacro()

# Python cannot load a sanitized library.
if(NOT NUMLIFT_CUDA OR NUMLIFT_SANITIZE)
  return()
endif()

find_program(NUMLIFT_NVCC NAMES $ENV{CUDACXX} nvcc HINTS "$ENV{CUDA_HOME}/bin"
             PATHS /usr/local/cuda/bin "${NUMLIFT_DEPS_DIR}/cuda/nvidia/cu13/bin")
if(NOT NUMLIFT_NVCC)
  go_without_cuda("there is no nvcc")
endif()
execute_process(COMMAND "${NUMLIFT_NVCC}" --version OUTPUT_VARIABLE banner ERROR_QUIET)
string(REGEX MATCH "release ([0-9]+)" release "${banner}")
if(NOT release OR CMAKE_MATCH_1 LESS 12)
  go_without_cuda("${NUMLIFT_NVCC} is not of CUDA 12 or later")
endif()
set(major "${CMAKE_MATCH_1}")
# nvcc may be a link or a script, so only it knows where its toolkit is.
execute_process(COMMAND "${NUMLIFT_NVCC}" --dryrun -c empty.cu ERROR_VARIABLE steps OUTPUT_QUIET)
string(REGEX MATCH "TOP=([^\n]*)" top "${steps}")
get_filename_component(toolkit "${CMAKE_MATCH_1}" ABSOLUTE)

find_program(NUMLIFT_PYTHON NAMES ${Python_EXECUTABLE} python3)
execute_process(COMMAND "${NUMLIFT_PYTHON}" -c "import sysconfig; print(sysconfig.get_path('purelib'))"
                OUTPUT_VARIABLE active OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(GLOB sites "${PROJECT_SOURCE_DIR}/.venv*/lib/python*/site-packages")
set(hints "${toolkit}/include")
foreach(site IN LISTS active sites ITEMS "${NUMLIFT_DEPS_DIR}/cuda")
  list(APPEND hints "${site}/nvidia/cu${major}/include" "${site}/nvidia/nccl/include")
  if(major EQUAL 12)
    list(APPEND hints "${site}/nvidia/cublas/include" "${site}/nvidia/curand/include")
  endif()
endforeach()

set(NUMLIFT_CUDA_INCLUDES "")
foreach(header cuda_runtime_api cublas_v2 curand nccl)
  # An environment may have been removed since the last time.
  if(NOT EXISTS "${NUMLIFT_FOLDER_OF_${header}}/${header}.h")
    unset(NUMLIFT_FOLDER_OF_${header} CACHE)
  endif()
  find_path(NUMLIFT_FOLDER_OF_${header} ${header}.h HINTS ${hints})
  if(NOT NUMLIFT_FOLDER_OF_${header})
    go_without_cuda("${header}.h was not found (`make cuda` gets it)")
  endif()
  list(APPEND NUMLIFT_CUDA_INCLUDES "${NUMLIFT_FOLDER_OF_${header}}")
endforeach()
list(REMOVE_DUPLICATES NUMLIFT_CUDA_INCLUDES)

# enable_language cannot fail gently, and nvcc refuses host compilers that are newer than itself.
if(NOT CMAKE_CUDA_COMPILER)
  file(WRITE "${CMAKE_BINARY_DIR}/CMakeFiles/empty.cu" "")
  execute_process(COMMAND "${NUMLIFT_NVCC}" -c empty.cu RESULT_VARIABLE failed
                  WORKING_DIRECTORY "${CMAKE_BINARY_DIR}/CMakeFiles" OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    go_without_cuda("${NUMLIFT_NVCC} does not work")
  endif()
  set(CMAKE_CUDA_COMPILER "${NUMLIFT_NVCC}" CACHE FILEPATH "" FORCE)
endif()
# The driver compiles a virtual architecture for any later GPU, when the plug-in is first used.
# CUDA 13 compiles for nothing older than 7.5.
set(oldest 75)
if(major EQUAL 12)
  set(oldest 70)
endif()
if(NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES "${oldest}-virtual;90-real" CACHE STRING "GPUs to compile for")
endif()
enable_language(CUDA)
add_subdirectory(kernels/cuda)

# The CUDA runtime is linked into the plug-in, so its licence goes wherever that does.
file(GLOB licences "${toolkit}/EULA.txt" "${toolkit}/../../nvidia_cuda_runtime-*/licenses/*"
     "${toolkit}/dist-info/nvidia_cuda_runtime-*/licenses/*"
     "/usr/share/doc/cuda-cudart-${major}-*/copyright" /usr/share/doc/nvidia-cuda-dev/copyright)
if(licences)
  list(GET licences 0 licence)
  set_property(GLOBAL APPEND PROPERTY NUMLIFT_LICENCES cuda-runtime "${licence}")
elseif(SKBUILD)
  message(WARNING "The CUDA runtime's licence was not found. Add it before you share the wheel.")
endif()

if(NUMLIFT_TESTS)
  enable_language(CXX)
  add_subdirectory(tests/gpu/simulator EXCLUDE_FROM_ALL)
endif()
