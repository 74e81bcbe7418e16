# The CUDA plug-in. It shares source files with numlift, but none of numlift's libraries.
file(GLOB host_sources CONFIGURE_DEPENDS *.c)
foreach(shared base/error.c kernels/elements.c kernels/errors.c kernels/libraries.c)
  list(APPEND host_sources "${PROJECT_SOURCE_DIR}/${shared}")
endforeach()

# Everything but the kernels, which tests/gpu/simulator builds in another way.
add_library(cuda_host_code INTERFACE)
target_sources(cuda_host_code INTERFACE ${host_sources})
target_include_directories(cuda_host_code SYSTEM INTERFACE ${NUMLIFT_CUDA_INCLUDES})
target_compile_options(cuda_host_code INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:-fvisibility=hidden>)
target_link_libraries(cuda_host_code INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})
target_link_options(cuda_host_code INTERFACE LINKER:--no-undefined LINKER:--exclude-libs,ALL)

add_library(numlift_cuda MODULE kernels.cu)
target_link_libraries(numlift_cuda PRIVATE cuda_host_code)
# With the runtime linked in and the driver never, it loads on a machine that has neither.
set_target_properties(numlift_cuda PROPERTIES
  CUDA_RUNTIME_LIBRARY Static
  CUDA_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# As on the CPU, no fused multiply-add may move the edge of the tolerance.
target_compile_options(numlift_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-std=c++17>")
if(NUMLIFT_WERROR)
  target_compile_options(numlift_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
# The interpreter that loads it may have brought an older C++ library.
target_link_options(numlift_cuda PRIVATE -static-libstdc++ -static-libgcc)
