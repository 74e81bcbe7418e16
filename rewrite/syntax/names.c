#include "rewrite/syntax/names.h"

#include "base/shared.h"

enum { BUCKETS = 1 << 18 };

/* A list only grows at its head, so readers need no lock. */
static _Atomic(const Name *) buckets[BUCKETS];

/* Python normalises names (NFKC). These are the letters of mathematics that it changes. */
static const char *normal_name(Arena *arena, const char *name)
{
    static const char *const same[][2] = {
        {"\u00b5", "\u03bc"}, {"\u03d0", "\u03b2"}, {"\u03d1", "\u03b8"}, {"\u03d5", "\u03c6"},
        {"\u03d6", "\u03c0"}, {"\u03f0", "\u03ba"}, {"\u03f1", "\u03c1"}, {"\u03f5", "\u03b5"},
        {"\u2126", "\u03a9"}, {"\u212b", "\u00c5"}, {"\u210f", "\u0127"}, {"\u2113", "l"},
    };

    const char *beyond_ascii = name;

    while (*beyond_ascii && !(*beyond_ascii & 0x80))
        beyond_ascii++;
    if (!*beyond_ascii)
        return name;
    for (size_t i = 0; i < COUNT_OF(same); i++)
        for (const char *at; (at = strstr(name, same[i][0]));)
            name = text_format(arena, "%.*s%s%s", (int)(at - name), name, same[i][1],
                               at + strlen(same[i][0]));
    return name;
}

MapKey variable_key(Arena *arena, const char *text)
{
    return map_key(normal_name(arena, text));
}

static Name *new_name(MapKey key)
{
    Arena *scratch = arena_new();
    size_t size = strlen(key.text) + 1;
    Name *self = lasting_alloc(sizeof(Name) + size);
    const char *normal = normal_name(scratch, key.text);

    memcpy(self->text, key.text, size);
    self->hash = key.hash;
    self->variable = name_key(normal == key.text ? self->text : name_kept(normal));
    arena_free(scratch);
    return self;
}

const char *name_kept(const char *text)
{
    MapKey key = map_key(text);
    _Atomic(const Name *) *bucket = &buckets[key.hash % BUCKETS];
    const Name *first = *bucket;
    Name *made = NULL;

    do {
        for (const Name *name = first; name; name = name->next)
            if (name->hash == key.hash && text_equal(name->text, text))
                return name->text;
        made = made ? made : new_name(key);
        made->next = first;
    } while (!atomic_compare_exchange_strong(bucket, &first, made));
    return made->text;
}
