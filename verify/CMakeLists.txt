# These are loaded into the user's programs, which have no sanitizer's runtime.
set(preload "${CMAKE_CURRENT_BINARY_DIR}/preload")
add_library(watch MODULE preload/watch.c preload/notices.c preload/inherit.c)
add_library(fence MODULE preload/fence.c preload/notices.c preload/lookups.c)
add_library(tally MODULE tally/walk.c tally/series.c tally/sums.c)
foreach(name watch fence tally)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${preload}")
  target_compile_options(${name} PRIVATE -fno-sanitize=all -fno-delete-null-pointer-checks)
  target_link_options(${name} PRIVATE -fno-sanitize=all -s)
endforeach()
target_compile_options(tally PRIVATE -O3 -fvisibility=hidden)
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
  DEPENDS ${probe_files} watch fence tally "${PROJECT_SOURCE_DIR}/cmake/EmbedProbe.cmake"
  COMMENT "Embedding the probe")
add_library(numlift_probe STATIC "${embedded}")
target_link_libraries(numlift_verify PRIVATE numlift_probe)
