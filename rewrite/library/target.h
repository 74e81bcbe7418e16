/* What each runtime has of NumPy, from the tables that scripts/api_tables.py makes.
 *
 * Names are NumPy's own, in full: "numpy.std", "numpy.linalg.det", "numpy.ndarray.std",
 * "numpy.add.at", "numpy.random.Generator.normal", "numpy.random.RandomState.rand". */
#ifndef NUMLIFT_LIBRARY_TARGET_H
#define NUMLIFT_LIBRARY_TARGET_H

#include "base/text.h"

typedef enum { TARGET_CUPYNUMERIC, TARGET_CUPY, TARGET_NUMPY } Target;

typedef enum {
    SUPPORT_UNLISTED, /* in no table, so to be passed over; every name, for TARGET_NUMPY */
    SUPPORT_MISSING,  /* also what is inside a missing module or class */
    SUPPORT_PRESENT,  /* a constant, a type, or a function whose reach the runtime does not state */
    SUPPORT_HOST,     /* runs on the CPU only */
    SUPPORT_ONE_GPU,
    SUPPORT_PARTIAL, /* spreads over GPUs for some inputs only */
    SUPPORT_MANY_GPUS,
} Support;

Support target_support(Target target, const char *name);
/* Whether the target has the function, but not this parameter of NumPy's. */
bool target_lacks_keyword(Target target, const char *name, const char *keyword);
/* Whether it may lack that attribute of an array, or of a generator. */
bool target_lacks_member(Target target, const char *name);
/* The name of the parameter that NumPy has at `place`, not counting a method's `self`, if the
 * target has none or another one there; else NULL. */
const char *target_lacks_place(Arena *arena, Target target, const char *name, int place);
/* Whether it takes a slice with a step other than 1. */
bool target_takes_steps(Target target);

/* Whether the target has this call, with `out=`: "add", "sum", "Generator.random". */
bool target_takes_out(Target target, const char *name);
/* Whether its linalg or fft function of this name takes a stack of items. */
bool target_takes_stack(Target target, const char *name);

const char *runtime_name(Target target);
/* The release that the table was made from; NULL for TARGET_NUMPY. */
const char *runtime_version(Target target);

#endif
