/* One table of a TOML file, for settings. */
#ifndef NUMLIFT_SYNTAX_TOML_H
#define NUMLIFT_SYNTAX_TOML_H

#include "base/error.h"

typedef enum { TOML_STRING, TOML_NUMBER, TOML_BOOLEAN, TOML_ARRAY, TOML_OTHER } TomlKind;

typedef struct {
    const char *key; /* dotted, from the table that was asked for */
    int line;
    TomlKind kind;     /* an array of anything but strings and numbers is TOML_OTHER */
    StringList values; /* as text: one, or an array's items */
} TomlEntry;

typedef struct {
    bool exists;
    Vec(TomlEntry) entries;
} TomlTable;

/* `name` is dotted: "tool.numlift". The error is "LINE: cause". */
bool toml_read_table(Arena *arena, Bytes text, const char *name, TomlTable *out, Error *error);

#endif
