#include "rewrite/analysis/location/parts.h"

#include "rewrite/syntax/names.h"

/* These keep the lattice finite. */
enum { MAX_NAMES = 12, MAX_DEPTH = 3, MAX_PARTS = 12, MAX_RANK = 6 };

const Shape ANY_SHAPE = {0}, SOME_AXES = {.has_axes = true};

const Shape *shape_of_rank(size_t rank)
{
    static const Dim LENGTHS[MAX_RANK];
    static const Shape RANKED[MAX_RANK + 1] = {
#define OF_RANK(n) {.ranked = true, .has_axes = (n) > 0, .rank = (n), .dims = LENGTHS}
        OF_RANK(0), OF_RANK(1), OF_RANK(2), OF_RANK(3), OF_RANK(4), OF_RANK(5), OF_RANK(6),
#undef OF_RANK
    };

    return rank <= MAX_RANK ? &RANKED[rank] : &SOME_AXES;
}

const Shape *shape_kept(Shape shape)
{
    if (shape.ranked)
        return shape_of_rank((size_t)shape.rank);
    return shape.has_axes ? &SOME_AXES : &ANY_SHAPE;
}

/* Either may be NULL, for none. */
static const Shape *either_shape(const Shape *a, const Shape *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    return a->has_axes && b->has_axes ? &SOME_AXES : &ANY_SHAPE;
}

Location location_kind(unsigned kinds)
{
    return (Location){.kinds = kinds};
}

Location location_device(const Shape *shape)
{
    return (Location){.kinds = H_DEVICE, .shape = shape};
}

Location location_foreign(unsigned kinds, const char *library)
{
    return (Location){.kinds = kinds, .library = library};
}

static const char *id_of(Arena *arena, const char *first, const char *between, const char *last)
{
    char *text = arena_array(arena, char, strlen(first) + strlen(between) + strlen(last) + 1);

    memcpy(stpcpy(stpcpy(text, first), between), last, strlen(last) + 1);
    return name_kept(text) + 1;
}

const char *kept_id(Arena *arena, Naming naming, const char *name)
{
    return id_of(arena, (const char[]){(char)naming, '\0'}, "", name);
}

Location location_of_id(Arena *arena, const char *id)
{
    const char **name = arena_one(arena, const char *);

    *name = id - 1;
    return (Location){.kinds = H_NAMED, .names = {name, 1, 1}};
}

Location location_named(Arena *arena, Naming naming, const char *name)
{
    return location_of_id(arena, kept_id(arena, naming, name));
}

Location location_member(Arena *arena, const char *owner, const char *name)
{
    return location_of_id(arena, id_of(arena, owner, ".", name));
}

static bool has_name(const StringList *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i] == name)
            return true;
    return false;
}

/* With room for so many more. */
static StringList copy_names(Arena *arena, StringList names, size_t more)
{
    StringList own = {arena_array(arena, const char *, names.count + more), 0, names.count + more};

    vec_each(name, names)
        own.items[own.count++] = *name;
    return own;
}

Location location_copy(Arena *arena, Location self)
{
    self.library = self.library ? name_kept(self.library) : NULL;
    self.names = copy_names(arena, self.names, 0);
    if (self.item) {
        Location item = location_copy(arena, *self.item);
        self.item = arena_copy(arena, &item, sizeof item);
    }
    Location *parts = self.part_count ? arena_array(arena, Location, self.part_count) : NULL;
    for (size_t i = 0; i < self.part_count; i++)
        parts[i] = location_copy(arena, self.parts[i]);
    self.parts = parts;
    return self;
}

static Location cut_to(Arena *arena, Location self, int depth)
{
    if (!self.item)
        return self;
    if (!depth)
        return location_kind(location_has(self, H_DEVICE | H_UNKNOWN | H_INSTANCE) ? H_UNKNOWN
                                                                                   : H_INERT);
    Location item = cut_to(arena, *self.item, depth - 1);
    Location *parts = arena_array(arena, Location, self.part_count);
    for (size_t i = 0; i < self.part_count; i++)
        parts[i] = cut_to(arena, self.parts[i], depth - 1);
    self.item = arena_copy(arena, &item, sizeof item);
    self.parts = parts;
    return self;
}

Location location_container(Arena *arena, unsigned kinds, Location item)
{
    item = cut_to(arena, item, MAX_DEPTH - 1);
    return (Location){.kinds = kinds,
                      .item = item.kinds ? arena_copy(arena, &item, sizeof item) : NULL};
}

Location location_tuple(Arena *arena, const Location *parts, size_t count)
{
    Location item = {0}, *kept = arena_array(arena, Location, count);

    for (size_t i = 0; i < count; i++) {
        kept[i] = cut_to(arena, parts[i], MAX_DEPTH - 1);
        item = location_join(arena, item, kept[i]);
    }
    Location self = location_container(arena, H_TUPLE, item);
    self.parts = kept;
    self.part_count = count <= MAX_PARTS ? (uint16_t)count : 0;
    return self;
}

static void join_names(Arena *arena, Location *self, StringList others)
{
    vec_each(name, others) {
        if (has_name(&self->names, *name))
            continue;
        if (self->names.count == MAX_NAMES) {
            self->kinds |= H_UNKNOWN;
            return;
        }
        /* Other values share the list, so it must move before it grows. */
        self->names = copy_names(arena, self->names, 1);
        vec_push(arena, &self->names, *name);
    }
}

static void join_contents(Arena *arena, Location *self, Location other)
{
    uint16_t count = self->part_count == other.part_count ? self->part_count : 0;
    Location *parts = arena_array(arena, Location, count);

    for (size_t i = 0; i < count; i++)
        parts[i] = location_join(arena, self->parts[i], other.parts[i]);
    self->parts = parts;
    self->part_count = count;
    if (self->item && other.item) {
        Location item = location_join(arena, *self->item, *other.item);
        self->item = arena_copy(arena, &item, sizeof item);
    } else if (other.item) {
        self->item = other.item;
    }
}

Location location_join(Arena *arena, Location a, Location b)
{
    if (!b.kinds || location_equal(a, b))
        return a;
    if (!a.kinds)
        return b;
    if (a.kinds & H_CONTAINER && b.kinds & H_CONTAINER) {
        join_contents(arena, &a, b);
    } else if (b.kinds & H_CONTAINER) {
        a.item = b.item;
        a.parts = b.parts;
        a.part_count = b.part_count;
    }
    a.kinds |= b.kinds;
    a.is_turned |= b.is_turned;
    a.shape = either_shape(a.shape, b.shape);
    a.library = a.library ? a.library : b.library;
    join_names(arena, &a, b.names);
    return a;
}

bool location_equal(Location a, Location b)
{
    if (a.kinds != b.kinds || a.shape != b.shape || a.names.count != b.names.count ||
        a.part_count != b.part_count || a.is_turned != b.is_turned || !a.item != !b.item)
        return false;
    for (size_t i = 0; a.names.items != b.names.items && i < a.names.count; i++)
        if (!has_name(&b.names, a.names.items[i]))
            return false;
    for (size_t i = 0; a.parts != b.parts && i < a.part_count; i++)
        if (!location_equal(a.parts[i], b.parts[i]))
            return false;
    return a.item == b.item || location_equal(*a.item, *b.item);
}

bool location_only(Location self, unsigned kinds)
{
    return self.kinds && !(self.kinds & ~kinds);
}

bool location_has(Location self, unsigned kinds)
{
    return self.kinds & kinds || (self.item && location_has(*self.item, kinds));
}

bool location_is_number(Location self)
{
    vec_each(name, self.names)
        if (**name != NAMES_TARGET && **name != NAMES_NUMPY &&
            !text_starts_with(*name + 1, "math.") &&
            !text_starts_with(*name + 1, "scipy.constants."))
            return false;
    /* A default of None does not reach the arithmetic. */
    return location_only(self, H_NUMBER | H_NAMED | H_NONE) && self.kinds != H_NONE;
}

const char *location_name(Location self, Naming naming)
{
    vec_each(name, self.names)
        if (**name == (char)naming)
            return *name + 1;
    return NULL;
}

Location location_item(Arena *arena, Location self)
{
    Location item = location_foreign(self.kinds & (H_TEXT | H_INERT | H_SINK | H_TABLE | H_UNKNOWN),
                                     self.library);

    if (self.kinds & (H_DICT | H_STORE | H_NAMED))
        item.kinds |= H_INERT;
    if (self.kinds & H_INSTANCE)
        item.kinds |= H_UNKNOWN;
    if (self.kinds & H_CELLS)
        item.kinds |= H_NUMBER;
    else if (self.kinds & H_HOST)
        item.kinds |= H_HOST | H_NUMBER;
    if (self.kinds & H_DEVICE)
        item = location_join(arena, item, location_device(element_shape(arena, self.shape)));
    else
        item.kinds |= self.kinds & H_RESULT;
    if (self.item && self.kinds & (H_LIST | H_TUPLE | H_ITERABLE))
        item = location_join(arena, item, *self.item);
    item.is_turned |= self.is_turned;
    return item;
}

const Shape *location_shape(Location self)
{
    const Shape *shape = self.shape;

    if (self.kinds & (H_INERT | H_HOST | H_FOREIGN | H_INSTANCE | H_UNKNOWN))
        return &ANY_SHAPE;
    if (self.kinds & (H_NUMBER | H_NAMED))
        shape = either_shape(shape, shape_of_rank(0));
    if (self.kinds & H_CONTAINER) {
        const Shape *item = self.item ? location_shape(*self.item) : shape_of_rank(0);
        shape =
            either_shape(shape, item->ranked ? shape_of_rank((size_t)item->rank + 1) : &SOME_AXES);
    }
    return shape ? shape : &ANY_SHAPE;
}

bool location_has_rank(Location self, int rank)
{
    return self.shape && shape_has_rank(*self.shape, rank);
}
