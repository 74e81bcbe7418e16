# These are loaded into the user's programs, which have no sanitizer's runtime.
set(preload "${CMAKE_CURRENT_BINARY_DIR}/preload")
foreach(name watch fence)
  add_library(${name} MODULE preload/${name}.c preload/notices.c)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${preload}")
  target_compile_options(${name} PRIVATE -fno-sanitize=all -fno-delete-null-pointer-checks)
  target_link_options(${name} PRIVATE -fno-sanitize=all -s)
endforeach()
target_sources(watch PRIVATE preload/inherit.c)
target_sources(fence PRIVATE preload/lookups.c)
# With no symbol versions, it also loads into programs that bring an older C library.
target_link_options(watch PRIVATE -nodefaultlibs LINKER:--no-as-needed -l:libdl.so.2)
target_link_libraries(fence PRIVATE ${CMAKE_DL_LIBS})

# The probe travels inside the program, so an installed numlift is one file.
file(GLOB_RECURSE probe_files CONFIGURE_DEPENDS probe/*.py)
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/probe_files.c")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/probe" "-DOUTPUT=${embedded}"
          "-DPRELOAD=${preload}" -P "${PROJECT_SOURCE_DIR}/cmake/EmbedProbe.cmake"
  DEPENDS ${probe_files} watch fence "${PROJECT_SOURCE_DIR}/cmake/EmbedProbe.cmake"
  COMMENT "Embedding the probe")
add_library(numlift_probe STATIC "${embedded}")
target_link_libraries(numlift_verify PRIVATE numlift_probe)
