# Writes OUTPUT, a C file that defines PROBE_FILES as the Python files under FOLDER and the
# libraries in PRELOAD.
set(text "#include \"verify/scratch.h\"\n\nconst ProbeFile PROBE_FILES[] = {\n")

function(embed folder pattern)
  file(GLOB_RECURSE paths RELATIVE "${folder}" "${folder}/${pattern}")
  foreach(path IN LISTS paths)
    file(READ "${folder}/${path}" digits HEX)
    file(SIZE "${folder}/${path}" size)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
    string(APPEND text "    {\"${path}\", {\"${escaped}\", ${size}}},\n")
  endforeach()
  set(text "${text}" PARENT_SCOPE)
endfunction()

embed("${FOLDER}" *.py)
embed("${PRELOAD}" *.so)
file(WRITE "${OUTPUT}" "${text}    {NULL, {NULL, 0}},\n};\n")
