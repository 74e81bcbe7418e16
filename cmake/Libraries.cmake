# Defines the targets `libgit2`, `pcre2` and `jansson`. Installed copies are used when all are there.
# Otherwise Debian's packages of them are unpacked into NUMLIFT_DEPS_DIR, which needs no root.
set(DEBIAN_PACKAGES libgit2-dev libpcre2-dev libjansson-dev)

function(download_packages folder)
  execute_process(COMMAND sh "${PROJECT_SOURCE_DIR}/scripts/download-packages" "${folder}"
                          ${DEBIAN_PACKAGES} RESULT_VARIABLE failed)
  if(failed)
    list(JOIN DEBIAN_PACKAGES " " names)
    message(FATAL_ERROR "numlift needs libgit2 1.5 or later, PCRE2 and Jansson. "
                        "Install pkg-config and your system's versions of: ${names}")
  endif()
endfunction()

# `owners` lists each file beside its package and version, for scripts/bundle-libraries.
function(unpack_packages root)
  file(GLOB packages "${CARRIED}/*.deb")
  if(NOT packages)
    download_packages("${root}-packages")
    file(GLOB packages "${root}-packages/*.deb")
  endif()
  file(MAKE_DIRECTORY "${root}")
  foreach(package IN LISTS packages)
    execute_process(COMMAND dpkg-deb --vextract "${package}" "${root}"
                    OUTPUT_VARIABLE files COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND dpkg-deb --show "${package}" OUTPUT_VARIABLE owner)
    string(REPLACE "\n" "\t${owner}" files "${files}")
    string(APPEND owners "${files}")
  endforeach()
  file(WRITE "${root}/owners" "${owners}")
endfunction()

function(add_unpacked_library target name)
  file(GLOB folders "${NUMLIFT_UNPACKED}/usr/lib/*-linux-*" "${NUMLIFT_UNPACKED}/lib/*-linux-*")
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE "${NUMLIFT_UNPACKED}/usr/include")
  target_link_directories(${target} INTERFACE ${folders})
  target_link_libraries(${target} INTERFACE -l${name})
endfunction()

find_package(PkgConfig QUIET)
pkg_check_modules(LIBGIT2 QUIET IMPORTED_TARGET libgit2>=1.5)
pkg_check_modules(PCRE2 QUIET IMPORTED_TARGET libpcre2-8)
pkg_check_modules(JANSSON QUIET IMPORTED_TARGET jansson)

if(NUMLIFT_GATHER STREQUAL "all")
  download_packages("${CARRIED}")
elseif(LIBGIT2_FOUND AND PCRE2_FOUND AND JANSSON_FOUND)
  add_library(libgit2 ALIAS PkgConfig::LIBGIT2)
  add_library(pcre2 ALIAS PkgConfig::PCRE2)
  add_library(jansson ALIAS PkgConfig::JANSSON)
elseif(NOT NUMLIFT_GATHER)
  set(NUMLIFT_UNPACKED "${NUMLIFT_DEPS_DIR}/debian")
  if(NOT EXISTS "${NUMLIFT_UNPACKED}/owners")
    unpack_packages("${NUMLIFT_UNPACKED}")
  endif()
  add_unpacked_library(libgit2 git2)
  add_unpacked_library(pcre2 pcre2-8)
  add_unpacked_library(jansson jansson)
  # RPATH, unlike RUNPATH, also serves the libraries' own libraries.
  add_link_options(LINKER:--disable-new-dtags)
endif()
