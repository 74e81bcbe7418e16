/* The columns of the function table that say how a runtime's function differs from NumPy's. What a
 * runtime lacks altogether is in target.h. */
#ifndef NUMLIFT_LIBRARY_QUIRKS_H
#define NUMLIFT_LIBRARY_QUIRKS_H

#include "rewrite/library/api.h"

enum {
    QUIRK_COPIES = 1 << 0,           /* where NumPy gives a view */
    QUIRK_HIDES_NAN = 1 << 1,        /* gives a number where NumPy gives a NaN */
    QUIRK_HIDES_SECOND_NAN = 1 << 2, /* the same, for a NaN in its second operand */
    QUIRK_BREAKS_TIES = 1 << 3,      /* need not give the first of equal extremes */
    QUIRK_STAYS_NARROW = 1 << 4,     /* where NumPy widens the dtype */
    QUIRK_ALWAYS_DIFFERS = 1 << 5,   /* in ways that no source rules out */
    QUIRK_TAKES_NO_MASK = 1 << 6,    /* a reduction without `where=`, which a helper can add */
    QUIRK_WANTS_NUMBERS = 1 << 7,    /* refuses an array of no axes where NumPy takes a scalar */
    QUIRK_FUSES = 1 << 8,            /* may be called within `fuse` */
    QUIRK_WANTS_ARRAYS = 1 << 9,     /* refuses a Python number in place of an array */
};

unsigned quirks_of(Target target, FunctionId id);

/* The place at which the targets take this keyword of NumPy's under another name, or -1. */
int renamed_place(FunctionId id, const char *keyword);

/* For a name that a target lacks, without its "numpy.": another for the same thing, or NULL. */
const char *plainer_name(const char *name);

/* One of recipes/port/api_helpers.py.in, and the function of NumPy's that it is given first. */
typedef struct {
    const char *helper, *leading;
} Substitute;

/* For the same sort of name. `helper` is NULL if there is none. */
Substitute substitute_for(Arena *arena, const char *name);

#endif
