/* Where a value lives once a program is ported: on the target, on the host, or in a host library.
 * Unlike a Value, this holds no nodes, so it can be carried from one file to another. */
#ifndef NUMLIFT_ANALYSIS_LOCATION_LOCATION_H
#define NUMLIFT_ANALYSIS_LOCATION_LOCATION_H

#include "base/text.h"
#include "rewrite/analysis/shape.h"
#include "rewrite/library/homes.h"

/* The shapes that a Location points to have no lengths, and belong to no arena. */
extern const Shape ANY_SHAPE, SOME_AXES;
const Shape *shape_of_rank(size_t rank);
const Shape *shape_kept(Shape shape);

/* The first byte of one of Location.names says what the rest names. */
typedef enum {
    NAMES_TARGET = 'n',  /* "numpy.linalg.norm", which will be the target's */
    NAMES_NUMPY = 'h',   /* the same, of the host's NumPy */
    NAMES_LIBRARY = 'l', /* "scipy.fft.dct" */
    NAMES_BUILTIN = 'p',
    NAMES_HELPER = 'a', /* that RR-api or RR-rng added: "std" for `_std` */
    NAMES_MODULE = 'm', /* of the project: its path, without the ending */
    NAMES_FUNCTION = 'f',
    NAMES_CLASS = 'c',
} Naming;

typedef struct Location {
    unsigned kinds;
    uint16_t part_count;
    bool is_turned;              /* it may be a view that lays an array along other axes */
    const Shape *shape;          /* with H_DEVICE, and otherwise NULL */
    StringList names;            /* from name_kept; never changed once made */
    const char *library;         /* with a foreign kind: whose it is, for a message */
    const struct Location *item; /* any item of a container, or value of a dict; NULL while empty */
    const struct Location *parts; /* each item of a tuple of known length */
} Location;

Location location_kind(unsigned kinds);
Location location_device(const Shape *shape);
Location location_foreign(unsigned kinds, const char *library);
Location location_named(Arena *arena, Naming naming, const char *name);
/* That name as location_name would give it back, which is always at the same address. */
const char *kept_id(Arena *arena, Naming naming, const char *name);
Location location_of_id(Arena *arena, const char *id);
/* What is called `name` within one of Location.names. */
Location location_member(Arena *arena, const char *owner, const char *name);
Location location_container(Arena *arena, unsigned kinds, Location item);
Location location_tuple(Arena *arena, const Location *parts, size_t count);

/* One that borrows nothing from any other arena. */
Location location_copy(Arena *arena, Location self);
Location location_join(Arena *arena, Location a, Location b);
bool location_equal(Location a, Location b);

/* Whether it is something, and nothing but `kinds`. */
bool location_only(Location self, unsigned kinds);
/* Whether it, or an item at any depth, may be one of `kinds`. */
bool location_has(Location self, unsigned kinds);
/* A plain number, or a library's constant. */
bool location_is_number(Location self);
/* The first of its names of that sort, without the first byte; or NULL. */
const char *location_name(Location self, Naming naming);
/* What iterating over it gives. */
Location location_item(Arena *arena, Location self);

/* The shape that it has as an operand of array work, whatever it is. */
const Shape *location_shape(Location self);
/* Whether, if it is the target's array, that has so many axes. */
bool location_has_rank(Location self, int rank);

#endif
