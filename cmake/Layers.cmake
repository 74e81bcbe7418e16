# add_layer(FOLDER [ON layer...] [APART subfolder...]) makes the library numlift_NAME, where NAME is
# the folder's last part, from every C file under the folder but main.c and those APART.
# A layer sees the layers that it is ON, and what they see. To include anything else fails the build.
function(add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ON;APART")
  cmake_path(GET folder FILENAME name)
  set(root "${PROJECT_SOURCE_DIR}/${folder}")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${root}/*.[ch]" "${root}/*.inc" "${root}/*.cu")

  set(sources ${files})
  list(FILTER sources INCLUDE REGEX "\\.c$")
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  foreach(part IN LISTS arg_APART)
    file(GLOB_RECURSE apart "${root}/${part}/*.c")
    list(REMOVE_ITEM sources ${apart})
  endforeach()

  set(visible "${folder}")
  list(TRANSFORM arg_ON PREPEND numlift_)
  foreach(lower IN LISTS arg_ON)
    get_target_property(folders ${lower} VISIBLE_FOLDERS)
    list(APPEND visible ${folders})
  endforeach()
  list(REMOVE_DUPLICATES visible)

  # Includes are spelled from the root, so the compiler's search path cannot tell layers apart.
  set(checked "${PROJECT_BINARY_DIR}/CMakeFiles/${name}.includes")
  set(script "${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake")
  add_custom_command(OUTPUT "${checked}" DEPENDS ${files} "${script}"
    COMMAND "${CMAKE_COMMAND}" "-DFILES=${files}" "-DVISIBLE=${visible}" -P "${script}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${checked}"
    COMMENT "Checking what ${folder}/ includes" VERBATIM)

  add_library(numlift_${name} STATIC ${sources} "${checked}")
  set_target_properties(numlift_${name} PROPERTIES VISIBLE_FOLDERS "${visible}" LINKER_LANGUAGE C)
  target_link_libraries(numlift_${name} PUBLIC ${arg_ON})
endfunction()
