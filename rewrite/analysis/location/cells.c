/* The places that values reach from anywhere in the project, and who has read each. */
#include "rewrite/analysis/location/parts.h"

#include "rewrite/syntax/names.h"

#include <string.h>

typedef struct Reader {
    Part *part;
    struct Reader *next;
} Reader;

typedef struct CellState {
    Cell cell;
    const Location *value;  /* NULL while nothing has reached it */
    Reader *readers;        /* those to follow again when it changes */
    struct CellState *next; /* of the same owner and name */
} CellState;

static MapKey key_of(const char *text)
{
    return (MapKey){text, bytes_hash_quickly(bytes_of(text))};
}

static CellState *find_cell(const Map *names, Cell cell, MapKey name)
{
    CellState *state = names ? map_find(names, name) : NULL;

    while (state && state->cell != cell)
        state = state->next;
    return state;
}

static CellState *cell_at(ProjectLocations *survey, Cell cell, const char *owner, const char *name)
{
    MapKey owner_key = key_of(owner), name_key = key_of(name);
    Map *names = map_find(&survey->cells, owner_key);
    CellState *state = find_cell(names, cell, name_key);

    if (state)
        return state;
    const CellState *inherited =
        survey->base ? find_cell(map_find(&survey->base->cells, owner_key), cell, name_key) : NULL;
    if (!names) {
        owner_key.text = text_copy(survey->arena, owner);
        map_set(survey->arena, &survey->cells, owner_key, names = arena_one(survey->arena, Map));
    }
    state = arena_one(survey->arena, CellState);
    *state =
        (CellState){cell, inherited ? inherited->value : NULL, NULL, map_find(names, name_key)};
    name_key.text = text_copy(survey->arena, name);
    map_set(survey->arena, names, name_key, state);
    return state;
}

Location cell_get(const LocationAnalysis *self, Cell cell, const char *owner, const char *name)
{
    ProjectLocations *survey = self->survey;
    CellState *state = cell_at(survey, cell, owner, name);

    /* A part is listed again only when others have read the cell in between. */
    if (self->part && (!state->readers || state->readers->part != self->part)) {
        Reader *reader = survey->spare ? survey->spare : arena_one(survey->arena, Reader);
        survey->spare = reader->next;
        *reader = (Reader){self->part, state->readers};
        state->readers = reader;
    }
    return state->value ? *state->value : (Location){0};
}

void cell_add(LocationAnalysis *self, Cell cell, const char *owner, const char *name,
              Location value)
{
    ProjectLocations *survey = self->survey;

    if (!value.kinds)
        return;
    CellState *state = cell_at(survey, cell, owner, name);
    if (state->value) {
        value = location_join(self->arena, *state->value, value);
        if (location_equal(*state->value, value))
            return;
    }
    value = location_copy(survey->arena, value);
    state->value = arena_copy(survey->arena, &value, sizeof value);
    while (state->readers) {
        Reader *reader = state->readers;
        reader->part->is_stale = true;
        state->readers = reader->next;
        reader->next = survey->spare;
        survey->spare = reader;
    }
}
