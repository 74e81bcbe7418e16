/* Finds what a kernel takes from outside: variables, globals, attributes and keys. */
#include "recipes/compile/kernel.h"

enum { MAX_HOLDERS = 64 };

static uint64_t free_bit(const Kernel *self)
{
    uint64_t taken = 0;

    vec_each(place, self->places)
        taken |= (*place)->bit;
    return ~taken & (taken + 1);
}

static Place *find_place(const Kernel *self, Whereabouts at, const char *path)
{
    vec_each(place, self->places)
        if ((*place)->at == at && text_equal((*place)->path, path))
            return *place;
    return NULL;
}

static Place *add_place(Kernel *self, Place wanted)
{
    Place *place = find_place(self, wanted.at, wanted.path);

    if (place)
        return place;
    place = arena_copy(self->arena, &wanted, sizeof wanted);
    place->is_field = strchr(place->path, '*');
    place->is_values = text_ends_with(place->path, ".#values");
    place->bit = free_bit(self);
    describe_place(self, place);
    if (!holds_form(place->entry, T_ARRAY) && !holds_form(place->entry, T_LIST))
        place->bit = 0;
    else if (!place->bit)
        place->entry = reject(self, place->mention, "uses over %d arrays and lists", MAX_HOLDERS);
    vec_push(self->arena, &self->places, place);
    return place;
}

Place *place_at(Kernel *self, Whereabouts at, const char *path, const char *name,
                const Node *mention)
{
    return add_place(self, (Place){.at = at, path, name, .mention = mention});
}

/* A variable of some other call of an enclosing function, or of another file. */
static Place *place_seen_by(Kernel *self, const Place *function, const Node *name)
{
    if (!function || function->is_field) {
        reject(self, name, "reads `%s`, which belongs to another function or file", name->name);
        return NULL;
    }
    Place *place =
        place_at(self, AT_PATH, text_format(self->arena, "%s.^%s", function->path, name->name),
                 name->name, name);
    place->enclosed = name->symbol;
    return place;
}

Place *place_named(Kernel *self, const Node *name)
{
    const Instance *instance = self->current;
    Symbol *symbol = name->symbol;
    Scope *home = frame_of(self->first);
    bool is_here = name->scope->module == home->module;
    bool is_global = !symbol || !symbol->scope->parent;

    if (!is_global && (symbol->scope != symbol->scope->frame || is_inlined_scope(symbol->scope) ||
                       (instance->function && symbol->scope == instance->frame)))
        return NULL;
    if (is_here && is_global && (home->parent || !symbol))
        return add_place(self, (Place){.at = AT_PATH,
                                       text_format(self->arena, "^%s", name->name),
                                       name->name,
                                       symbol,
                                       name});
    if (is_here && (is_global || !instance->source) && scope_lookup(home, name->name) == symbol)
        return add_place(self, (Place){.at = AT_VARIABLE, name->name, name->name, symbol, name});
    return place_seen_by(self, instance->source, name);
}

Place *place_within(Kernel *self, Type owner, const char *step, const Node *mention)
{
    Arena *arena = self->arena;
    const Place *holder = owner.place;
    bool is_list = holder->entry.form == T_LIST && !holder->is_field;
    const char *word = step + strspn(step, "'_");
    const Node *attribute = mention->kind == N_ATTRIBUTE ? mention : NULL;

    word = attribute ? attribute->name + strspn(attribute->name, "_")
                     : text_slice(arena, word, strcspn(word, "'"));
    return place_at(self, AT_PATH,
                    text_format(arena, "%s%s.%s", holder->path, is_list ? ".*" : "", step),
                    text_format(arena, "%s_%s", holder->name, word), mention);
}

const char *mangled_name(const Node *attribute)
{
    const char *name = attribute->name;
    const Node *class = attribute;

    while (class && class->kind != N_CLASS)
        class = class->parent;
    if (!class || !text_starts_with(name, "__") || text_ends_with(name, "__"))
        return name;
    const char *owner = class->kids[TARGET]->name;
    return text_format(arena_of(attribute), "_%s%s", owner + strspn(owner, "_"), name);
}

bool is_cell(const Place *place)
{
    return place && place->is_assigned && place->is_shared && !place->is_field;
}

bool starts_empty(const Place *place)
{
    return place->entry.form == T_LIST && !place->is_field &&
           (!place->is_filled || place->kinds.count == 1);
}

void note_list_read(Kernel *self, Type list)
{
    raise_flag(&self->lattice, &list_of(list)->is_read);
    vec_each(place, self->places) {
        if (!((*place)->bit & list_of(list)->origins) || (*place)->entry.form != T_LIST ||
            list_of((*place)->entry) != list_of(list) || (*place)->is_filled)
            continue;
        raise_flag(&self->lattice, &(*place)->is_filled);
        add_list_item(&self->lattice, list_of(list), entry_items(self, *place));
    }
}
