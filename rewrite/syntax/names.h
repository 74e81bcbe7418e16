/* One copy of each name for the whole program, so that it is hashed once and compared by address.
 * Every name in a numbered tree is from here. Threads may share them, and none is ever freed. */
#ifndef NUMLIFT_SYNTAX_NAMES_H
#define NUMLIFT_SYNTAX_NAMES_H

#include "base/map.h"
#include "base/text.h"

typedef struct Name {
    const struct Name *next;
    uint64_t hash;
    MapKey variable; /* as Python normalises it */
    char text[];
} Name;

const char *name_kept(const char *text);

/* These take only what name_kept has returned. */
static inline const Name *name_record(const char *name)
{
    return (const Name *)(const void *)(name - offsetof(Name, text));
}

static inline MapKey name_key(const char *name)
{
    return (MapKey){name, name_record(name)->hash};
}

/* The key of any text as a variable's name. */
MapKey variable_key(Arena *arena, const char *text);

#endif
