/* The largest array of a file and the memory that its arrays take: as written, and as measured. */
#ifndef NUMLIFT_ASSESS_SIZES_H
#define NUMLIFT_ASSESS_SIZES_H

#include "rewrite/analysis/module.h"
#include "rewrite/analysis/observation.h"

typedef struct {
    double elements;   /* of the largest array; 0 when none is known */
    double live_bytes; /* of all that are held at once, with an expression's temporaries */
    const char *path;  /* where the largest is */
    int line;
} Footprint;

typedef struct {
    Footprint written, measured;
    /* Some array's size is not written down, or is only an example, so it may be any larger. */
    bool is_open;
} Sizes;

/* With observations, it also adds what to record to `watches`. */
Sizes sizes_of(Module *module, const Observations *observations, WatchList *watches);
/* Whether the RUN found an array in this operand. */
bool was_seen_as_array(const Node *node, const Observations *observations);

/* For two files of one program. */
Sizes sizes_merged(Sizes a, Sizes b);

#endif
