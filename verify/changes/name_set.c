#include "verify/changes/name_set.h"

bool name_set_add(Arena *arena, NameSet *self, const char *name)
{
    int *count = map_get(&self->counts, name);

    if (!count) {
        count = arena_one(arena, int);
        map_put(arena, &self->counts, name, count);
        vec_push(arena, &self->names, name);
    }
    return ++*count == 1;
}

void name_set_add_all(Arena *arena, NameSet *self, StringList names)
{
    vec_each(name, names)
        name_set_add(arena, self, *name);
}

int name_set_count(const NameSet *self, const char *name)
{
    const int *count = map_get(&self->counts, name);

    return count ? *count : 0;
}

bool name_set_has(const NameSet *self, const char *name)
{
    return name_set_count(self, name) > 0;
}

bool name_set_has_any(const NameSet *self, StringList names)
{
    vec_each(name, names)
        if (name_set_has(self, *name))
            return true;
    return false;
}

StringList name_set_sorted(Arena *arena, const NameSet *self)
{
    StringList sorted = {0};

    vec_each(name, self->names)
        vec_push(arena, &sorted, *name);
    list_sort(sorted);
    return sorted;
}

NameSet *name_set_under(Arena *arena, Map *map, const char *key)
{
    NameSet *set = map_get(map, key);

    if (!set) {
        set = arena_one(arena, NameSet);
        map_put(arena, map, key, set);
    }
    return set;
}
