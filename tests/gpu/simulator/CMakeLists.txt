# The plug-in's own sources, kernels included, built against a stand-in for the GPU.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/simulator")

# install.py builds it for CuPy under the same name, so a process has one device for both.
file(GLOB device_sources CONFIGURE_DEPENDS device/*.c)
add_library(simulated_device SHARED ${device_sources})
target_include_directories(simulated_device SYSTEM PUBLIC ${NUMLIFT_CUDA_INCLUDES})
target_link_libraries(simulated_device PUBLIC m ${CMAKE_DL_LIBS})

add_library(simulator SHARED threads.c vendors.c)
target_link_libraries(simulator PUBLIC simulated_device)
# nccl.h leaves out the `void`.
target_compile_options(simulator PRIVATE -Wno-missing-prototypes)
foreach(soname libcublas.so.12 libcublas.so.13 libcurand.so.10 libnccl.so.2)
  add_custom_command(TARGET simulator POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink $<TARGET_FILE_NAME:simulator>
            "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${soname}")
endforeach()

add_library(simulated_cuda MODULE kernels.cpp)
target_link_libraries(simulated_cuda PRIVATE cuda_host_code simulator)
target_compile_features(simulated_cuda PRIVATE cxx_std_17)
target_compile_options(simulated_cuda PRIVATE -ffp-contract=off -Wno-unknown-pragmas)
# So that small arrays take several windows.
target_compile_definitions(simulated_cuda PRIVATE STAGING_BYTES=65536)
