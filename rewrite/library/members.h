/* The names that are not called: the attributes of an array, and the constants of NumPy and math.
 */
#ifndef NUMLIFT_LIBRARY_MEMBERS_H
#define NUMLIFT_LIBRARY_MEMBERS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    MEMBER_DESCRIBES = 1 << 0,   /* depends on the shape or dtype alone: `shape`, `itemsize` */
    MEMBER_COUNTS = 1 << 1,      /* and is an integer */
    MEMBER_LENGTHS = 1 << 2,     /* and grows with the axes: `shape`, `size` */
    MEMBER_VIEWS = 1 << 3,       /* reaches the same elements, so that a store to it writes them */
    MEMBER_TRANSPOSES = 1 << 4,  /* as an array, with its axes in another order */
    MEMBER_PART = 1 << 5,        /* as an array of the same shape: `real`, `imag` */
    MEMBER_LAYOUT = 1 << 6,      /* differs between equal arrays of other layouts */
    MEMBER_ALTERS = 1 << 7,      /* a store to it changes how the array reads its memory */
    MEMBER_MARKS_ARRAY = 1 << 8, /* few other things have it */
};

/* Those bits for an attribute; 0 for any other name, or for NULL. */
unsigned member_traits(const char *name);
/* The name of each in turn, and then NULL. */
const char *member_at(size_t place);
/* Whether an array has a listed attribute or method of this name. */
bool is_array_member(const char *name);

/* The value of a float such as "numpy.pi" or "math.inf"; NULL for any other name, or for NULL. */
const double *constant_named(const char *dotted);

#endif
