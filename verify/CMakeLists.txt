# The probe travels inside the program, so an installed numlift is one file.
file(GLOB_RECURSE probe_files CONFIGURE_DEPENDS probe/*.py)
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/probe_files.c")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/probe" "-DOUTPUT=${embedded}"
          -P "${PROJECT_SOURCE_DIR}/cmake/EmbedProbe.cmake"
  DEPENDS ${probe_files} "${PROJECT_SOURCE_DIR}/cmake/EmbedProbe.cmake"
  COMMENT "Embedding the probe")

add_component(numlift_verify .)
target_sources(numlift_verify PRIVATE "${embedded}")
target_link_libraries(numlift_verify PUBLIC numlift_kernels numlift_source jansson)
