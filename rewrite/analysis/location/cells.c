/* The places that values reach from anywhere in the project, and who has read each. */
#include "rewrite/analysis/location/parts.h"

enum { FIRST_CAPACITY = 256 };

typedef struct Reader {
    Part *part;
    struct Reader *next;
} Reader;

/* A survey looks up tens of millions, so all that a look-up needs is in the table itself. */
typedef struct CellState {
    Cell cell; /* 0 in a free slot */
    const char *owner, *name;
    const Location *value; /* NULL while nothing has reached it */
    Reader readers;        /* those to follow again when it changes, the latest first */
} CellState;

/* The free slot where it belongs, if it is not there. */
static CellState *slot_for(const CellTable *table, Cell cell, const char *owner, const char *name)
{
    uint64_t hash = ((uintptr_t)owner + cell) * 0x9e3779b97f4a7c15U;

    hash = (hash ^ hash >> 32 ^ (uintptr_t)name) * 0x9e3779b97f4a7c15U;
    for (size_t at = hash >> 32;; at++) {
        CellState *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->cell || (slot->owner == owner && slot->name == name && slot->cell == cell))
            return slot;
    }
}

static bool is_crowded(const CellTable *table)
{
    return 4 * table->count >= 3 * table->capacity;
}

static void grow(Arena *arena, CellTable *table)
{
    CellTable old = *table;

    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->slots = arena_array(arena, CellState, table->capacity);
    for (const CellState *state = old.slots; state && state < old.slots + old.capacity; state++)
        if (state->cell)
            *slot_for(table, state->cell, state->owner, state->name) = *state;
}

/* It may move at the next call. */
static CellState *cell_at(ProjectLocations *survey, Cell cell, const char *owner, const char *name)
{
    CellTable *table = &survey->cells;

    if (is_crowded(table))
        grow(survey->arena, table);
    CellState *state = slot_for(table, cell, owner, name);
    if (state->cell)
        return state;
    table->count++;
    *state = (CellState){.cell = cell, .owner = owner, .name = name};
    if (survey->base)
        state->value = slot_for(&survey->base->cells, cell, owner, name)->value;
    return state;
}

Location cell_get(const LocationAnalysis *self, Cell cell, const char *owner, const char *name)
{
    ProjectLocations *survey = self->survey;
    CellState *state = cell_at(survey, cell, owner, name);

    /* A part is listed again only when others have read the cell in between. */
    if (self->part && state->readers.part != self->part) {
        if (state->readers.part) {
            Reader *earlier = survey->spare ? survey->spare : arena_one(survey->arena, Reader);
            survey->spare = earlier->next;
            *earlier = state->readers;
            state->readers.next = earlier;
        }
        state->readers.part = self->part;
    }
    return state->value ? *state->value : (Location){0};
}

static void wake_readers(ProjectLocations *survey, CellState *state)
{
    if (state->readers.part)
        state->readers.part->is_stale = true;
    for (Reader *reader = state->readers.next, *next; reader; reader = next) {
        reader->part->is_stale = true;
        next = reader->next;
        reader->next = survey->spare;
        survey->spare = reader;
    }
    state->readers = (Reader){0};
}

/* After the survey, only the file in hand is followed, and so only its functions read theirs. */
static bool is_never_read(const LocationAnalysis *self, Cell cell, const char *owner)
{
    return self->survey->base && (cell == CELL_ARGUMENT || cell == CELL_CALLED) &&
           !text_starts_with(owner, self->stem);
}

static const Location *kept_value(Arena *arena, Location value)
{
    value = location_copy(arena, value);
    return arena_copy(arena, &value, sizeof value);
}

void cell_add(LocationAnalysis *self, Cell cell, const char *owner, const char *name,
              Location value)
{
    ProjectLocations *survey = self->survey;

    if (!value.kinds || is_never_read(self, cell, owner))
        return;
    CellState *state = cell_at(survey, cell, owner, name);
    if (state->value) {
        value = location_join(self->arena, *state->value, value);
        if (location_equal(*state->value, value))
            return;
    }
    state->value = kept_value(survey->arena, value);
    wake_readers(survey, state);
}

void cells_move(ProjectLocations *survey, Arena *arena)
{
    const CellTable old = survey->cells;
    CellTable *table = &survey->cells;

    *table = (CellTable){.capacity = FIRST_CAPACITY};
    for (size_t i = 0; i < old.capacity; i++)
        table->count += old.slots[i].value != NULL;
    while (is_crowded(table))
        table->capacity *= 2;
    table->slots = arena_array(arena, CellState, table->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        const CellState *state = &old.slots[i];
        if (state->value)
            *slot_for(table, state->cell, state->owner, state->name) = (CellState){
                state->cell, state->owner, state->name, kept_value(arena, *state->value), {0}};
    }
    survey->arena = arena;
    survey->spare = NULL;
}
