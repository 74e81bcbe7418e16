# Writes OUTPUT, a C file that defines PROBE_FILES as the Python files under FOLDER.
file(GLOB_RECURSE paths RELATIVE "${FOLDER}" "${FOLDER}/*.py")
set(text "#include \"verify/scratch.h\"\n\nconst ProbeFile PROBE_FILES[] = {\n")
foreach(path IN LISTS paths)
  file(READ "${FOLDER}/${path}" digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
  string(APPEND text "    {\"${path}\", \"${escaped}\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${text}    {NULL, NULL},\n};\n")
