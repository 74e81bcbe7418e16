/* One function's tallies: which parts of its values have their own, where they are kept, and which
 * there is time for. */
#ifndef NUMLIFT_VERIFY_TALLY_SERIES_H
#define NUMLIFT_VERIFY_TALLY_SERIES_H

#include "verify/tally/entry.h"

#include <stddef.h>

enum { SERIES_SLOTS = 256 };

typedef struct {
    uint64_t path; /* 0 in a free slot */
    TallyEntry *entry;
    double spent, latest; /* seconds: in all, and on the last call */
    bool is_thinned;
} Part;

typedef struct {
    uint64_t id;
    int generation; /* of the file that its entries are in */
    bool is_pooled; /* its calls are known by their inputs, and each is a block */
    size_t part_count;
    Part parts[SERIES_SLOTS];
} Series;

typedef struct {
    Series *series;
    uint64_t number; /* or a hash of its inputs */
    bool is_saved;
    const char *argument; /* the one that is being walked, or "" for the result */
} Call;

/* From now on, the entries of new series go to this file. */
void series_start(const char *path);
/* For a forked process: the series so far take no more calls. */
void series_stop(void);
/* For free(). NULL if there is no memory. */
Series *series_new(uint64_t id, bool is_pooled);
/* All the time that has been charged. */
double series_seconds(void);
double series_clock(void);

/* NULL if the series has too many. A member of a value leaves room for the arguments. */
Part *series_part(Series *self, uint64_t path, bool is_member);
/* What to add this call's value to; NULL if its block is left out. */
TallyEntry *part_begin(Part *self, const Call *call);
/* Whether work that is expected to take this long can be afforded. If not, the block is left out.
 */
bool part_affords(Part *self, const Call *call, TallyEntry *entry, double seconds);
void part_charge(Part *self, double seconds);

#endif
