/* The distributions of NumPy's that a target can draw from. */
#ifndef NUMLIFT_LIBRARY_DISTRIBUTIONS_H
#define NUMLIFT_LIBRARY_DISTRIBUTIONS_H

#include "base/text.h"

enum { MAX_PARAMETERS = 3 };

enum {
    COUNTS = 1 << 0,     /* cuPyNumeric gives uint32, in which differences wrap */
    TAKES_AXES = 1 << 1, /* rand(n, m) */
    HAS_METHOD = 1 << 2, /* in recipes/port/rng_helpers.py.in */
    TAKES_DTYPE = 1 << 3,
    IS_EVERYDAY = 1 << 4, /* any large project is likely to draw from it */
};

typedef struct Distribution {
    const char *name;
    const char *parameters[MAX_PARAMETERS]; /* as in a signature */
    unsigned traits;
    const char *modern; /* a Generator's name for it, if that differs */
} Distribution;

/* The draws that pick from an array, each of which has a method in the same file. */
enum { SHUFFLE_COUNT = 3 };
extern const char *const SHUFFLES[SHUFFLE_COUNT];

/* Each in turn, and then NULL. */
const Distribution *distribution_at(size_t place);
/* NULL if it is not one of them. */
const Distribution *distribution_named(const char *name);

#endif
