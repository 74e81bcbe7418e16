# Defines the target `tree_sitter`: the runtime and the grammars.
# An installed copy is used when it is new enough. Otherwise pinned sources are fetched into
# NUMLIFT_DEPS_DIR, from their makers' npm packages, and checked against these digests.

function(fetch_npm_sources name version sha256 out)
  string(REGEX REPLACE "^@(.*)/" "\\1-" flat "${name}")
  set(folder "${NUMLIFT_DEPS_DIR}/${flat}-${version}")
  set(archive "${folder}.tgz")
  if(NOT EXISTS "${folder}/.complete")
    file(MAKE_DIRECTORY "${folder}")
    if(EXISTS "${CARRIED}/${flat}-${version}.tgz")
      file(COPY "${CARRIED}/${flat}-${version}.tgz" DESTINATION "${NUMLIFT_DEPS_DIR}")
    elseif(NOT EXISTS "${archive}")
      find_program(NPM npm)
      if(NOT NPM)
        message(FATAL_ERROR "${name} ${version} is needed. Install it, or install npm to fetch it.")
      endif()
      execute_process(COMMAND "${NPM}" pack --silent "${name}@${version}"
                      WORKING_DIRECTORY "${NUMLIFT_DEPS_DIR}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
    endif()
    file(SHA256 "${archive}" found)
    if(NOT found STREQUAL sha256)
      file(REMOVE "${archive}")
      message(FATAL_ERROR "${archive} has the SHA-256 digest ${found}, not ${sha256}")
    endif()
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${folder}")
    file(TOUCH "${folder}/.complete")
  endif()
  if(NUMLIFT_GATHER)
    file(COPY "${archive}" DESTINATION "${CARRIED}")
  endif()
  set_property(GLOBAL APPEND PROPERTY NUMLIFT_LICENCES "${flat}" "${folder}/package/LICENSE")
  set(${out} "${folder}/package" PARENT_SCOPE)
endfunction()

add_library(tree_sitter INTERFACE)

pkg_check_modules(TREE_SITTER QUIET IMPORTED_TARGET tree-sitter>=0.25)
if(TREE_SITTER_FOUND AND NOT NUMLIFT_GATHER)
  target_link_libraries(tree_sitter INTERFACE PkgConfig::TREE_SITTER)
else()
  fetch_npm_sources(tree-sitter 0.25.0
    016448ee8e2c23aed7e1155c118cd66cd026e6436f7394b3f3606d30bf9aaa4a runtime)
  set(runtime "${runtime}/vendor/tree-sitter/lib")
  add_library(tree_sitter_runtime STATIC "${runtime}/src/lib.c")
  target_include_directories(tree_sitter_runtime SYSTEM PUBLIC "${runtime}/include"
                             PRIVATE "${runtime}/src")
  target_compile_definitions(tree_sitter_runtime PRIVATE _DEFAULT_SOURCE)
  target_compile_options(tree_sitter_runtime PRIVATE -O2)
  target_link_libraries(tree_sitter INTERFACE tree_sitter_runtime)
endif()

# Lowering depends on the grammar's exact node shapes, so only this version will do.
pkg_check_modules(TREE_SITTER_PYTHON QUIET IMPORTED_TARGET tree-sitter-python=0.25.0)
if(TREE_SITTER_PYTHON_FOUND AND NOT NUMLIFT_GATHER)
  target_link_libraries(tree_sitter INTERFACE PkgConfig::TREE_SITTER_PYTHON)
else()
  fetch_npm_sources(tree-sitter-python 0.25.0
    63b76b3fa8181fd79eaad4abcdb21e2babcb504dbfc7710a89934fa456d26096 grammar)
  add_library(tree_sitter_python STATIC "${grammar}/src/parser.c" "${grammar}/src/scanner.c")
  target_include_directories(tree_sitter_python PRIVATE "${grammar}/src")
  target_compile_options(tree_sitter_python PRIVATE -O2)
  target_link_libraries(tree_sitter INTERFACE tree_sitter_python)
endif()

# For [tool.numlift]. No system packages this grammar.
fetch_npm_sources(@tree-sitter-grammars/tree-sitter-toml 0.7.0
  b3a7834caf2e5266d09fc5df0b166a665412b9688b86ac02ab172c48bdab7e13 toml)
add_library(tree_sitter_toml STATIC "${toml}/src/parser.c" "${toml}/src/scanner.c")
target_include_directories(tree_sitter_toml PRIVATE "${toml}/src")
target_link_libraries(tree_sitter INTERFACE tree_sitter_toml)
