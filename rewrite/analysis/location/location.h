/* Where a value lives once a program is ported: on the target, on the host, or in a host library.
 * Unlike a Value, this holds no nodes, so it can be carried from one file to another. */
#ifndef NUMLIFT_ANALYSIS_LOCATION_LOCATION_H
#define NUMLIFT_ANALYSIS_LOCATION_LOCATION_H

#include "base/text.h"

/* A bit for each thing that a value may be. With none, nothing is known to get there yet. */
enum {
    H_NUMBER = 1 << 0, /* Python's, or a scalar of the host's NumPy */
    H_TEXT = 1 << 1,
    H_NONE = 1 << 2,
    H_INERT = 1 << 3,  /* something that holds no arrays, such as parsed arguments */
    H_DEVICE = 1 << 4, /* the target's array; with no axes, it stands for a NumPy scalar */
    H_HOST = 1 << 5,   /* an array that the program keeps in NumPy on purpose */
    H_GENERATOR = 1 << 6,
    H_HOST_GENERATOR = 1 << 7,

    H_SINK = 1 << 8,    /* takes arrays and gives none back: a figure, an open file */
    H_STORE = 1 << 9,   /* gives arrays when it is sliced: an HDF5 file, group or dataset */
    H_TABLE = 1 << 10,  /* has arithmetic of its own: a data frame, a masked array */
    H_SPARSE = 1 << 11, /* the same, and gives a plain array when it meets one */
    H_RESULT = 1 << 12, /* what a host library gave, which may be a NumPy array */

    H_LIST = 1 << 13,
    H_TUPLE = 1 << 14,
    H_DICT = 1 << 15,
    H_ITERABLE = 1 << 16, /* any other container */
    H_INSTANCE = 1 << 17, /* of one of the project's classes */
    H_NAMED = 1 << 18,    /* one of Location.names */
    H_UNKNOWN = 1 << 19,

    H_FOREIGN = H_SINK | H_STORE | H_TABLE | H_SPARSE | H_RESULT,
    H_CONTAINER = H_LIST | H_TUPLE | H_DICT | H_ITERABLE,
};

/* A bit for each number of axes. The last stands for all larger numbers too. */
enum { RANK_0 = 1, RANK_1 = 2, RANK_2 = 4, RANK_LAST = 64, ANY_RANK = 127, SOME_AXES = 126 };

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
    unsigned ranks;              /* with H_DEVICE */
    StringList names;            /* never changed once made */
    const char *library;         /* with a foreign kind: whose it is, for a message */
    const struct Location *item; /* any item of a container, or value of a dict; NULL while empty */
    const struct Location *parts; /* each item of a tuple of known length */
    size_t part_count;
} Location;

Location location_kind(unsigned kinds);
Location location_device(unsigned ranks);
Location location_foreign(unsigned kinds, const char *library);
Location location_named(Arena *arena, Naming naming, const char *name);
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

/* The ranks that it has as an operand of array work, whatever it is. */
unsigned ranks_as_array(Location self);
unsigned ranks_broadcast(unsigned a, unsigned b);
/* With so many more axes, or fewer. */
unsigned ranks_shifted(unsigned ranks, int axes);

#endif
