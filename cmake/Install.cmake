# What `cmake --install` and the wheel hold. Both have the same layout, and can be moved.
option(NUMLIFT_BUNDLE "Install the libraries that numlift links beside it, as a wheel does" OFF)

if(SKBUILD)
  set(NUMLIFT_BUNDLE ON)
  set(bin "${SKBUILD_SCRIPTS_DIR}")
  set(lib "${SKBUILD_DATA_DIR}/lib/numlift")
  set(share "${SKBUILD_DATA_DIR}/share")
  set(licences "${SKBUILD_METADATA_DIR}/licenses")
else()
  set(bin bin)
  set(lib lib/numlift)
  set(share share)
  set(licences share/doc/numlift/licenses)
  install(FILES LICENSE DESTINATION "${licences}")
endif()

install(TARGETS numlift DESTINATION "${bin}")
get_property(compiled_in GLOBAL PROPERTY NUMLIFT_LICENCES)
while(compiled_in)
  list(POP_FRONT compiled_in name file)
  install(FILES "${file}" DESTINATION "${licences}" RENAME "${name}.txt")
endwhile()

if(TARGET numlift_cuda)
  install(TARGETS numlift_cuda DESTINATION "${lib}")
endif()

if(NOT NUMLIFT_UNPACKED)
  set_target_properties(numlift PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
if(NUMLIFT_BUNDLE OR NUMLIFT_UNPACKED)
  set_target_properties(numlift PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/numlift")
  # RPATH, unlike RUNPATH, also serves the libraries' own libraries.
  target_link_options(numlift PRIVATE LINKER:--disable-new-dtags)
  string(CONFIGURE [[
    cmake_path(APPEND CMAKE_INSTALL_PREFIX "@lib@" OUTPUT_VARIABLE lib)
    cmake_path(APPEND CMAKE_INSTALL_PREFIX "@licences@" OUTPUT_VARIABLE licences)
    execute_process(
      COMMAND sh "@PROJECT_SOURCE_DIR@/scripts/bundle-libraries" "$<TARGET_FILE:numlift>"
              "$ENV{DESTDIR}${lib}" "$ENV{DESTDIR}${licences}" "@NUMLIFT_UNPACKED@"
      OUTPUT_VARIABLE made OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\n" ";" made "${made}")
    list(REMOVE_DUPLICATES made)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES ${made})
  ]] bundling @ONLY)
  install(CODE "${bundling}")
endif()

add_executable(write_manual cli/manual/main.c)
target_link_libraries(write_manual PRIVATE numlift_cli)

set(pages man/man1/numlift.1 bash-completion/completions/numlift zsh/site-functions/_numlift
          fish/vendor_completions.d/numlift.fish)
set(forms man bash zsh fish)
foreach(page form IN ZIP_LISTS pages forms)
  set(written "${PROJECT_BINARY_DIR}/share/${page}")
  cmake_path(GET page PARENT_PATH folder)
  add_custom_command(OUTPUT "${written}" DEPENDS write_manual
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${PROJECT_BINARY_DIR}/share/${folder}"
    COMMAND write_manual ${form} "${written}" VERBATIM)
  list(APPEND manual "${written}")
  install(FILES "${written}" DESTINATION "${share}/${folder}")
endforeach()
add_custom_target(manual ALL DEPENDS ${manual})
