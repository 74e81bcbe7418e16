/* A tally stands for calls that there is no room to save. The probe's library keeps one for each
 * part of a call's result and arguments over a block of calls, and the judge compares them.
 *
 * Every field is a sum over the values in the block, so their order within a call is no matter.
 * A process's file is an array of entries, and ends with unused ones that are all zero, unless
 * there was no room for more. */
#ifndef NUMLIFT_VERIFY_TALLY_ENTRY_H
#define NUMLIFT_VERIFY_TALLY_ENTRY_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t series; /* one function's calls, in one process or test */
    uint64_t part;   /* a hash of the path to the value, such as `self.u` */
    uint64_t block;  /* its first call's number; for a pool's call, a hash of its inputs */
    uint64_t exact;  /* a hash of all that rounding cannot move */
    uint64_t bits;   /* and of the floats */
    double sum;      /* of the floats, each with a random weight */
    double squares;  /* about the sum of their squares: the scale of `sum` */
    double relative; /* like `sum`, but every few floats count as much as any others */
    uint32_t calls;
    uint32_t saved;    /* how many of the calls were also saved in full */
    bool is_single;    /* some of the floats were float32 or less */
    bool is_skipped;   /* it would have taken too long, and the sums are void */
    char argument[22]; /* how its name begins; empty for the result */
} TallyEntry;

enum { TALLY_RESULT = 1 }; /* the part that is a call's whole result */

/* In a series that is in order, the first calls have a block each. Later blocks grow, so that a
 * million calls take 11,000. */
enum { TALLY_SINGLE_CALLS = 2048 };

static inline uint64_t tally_block_size(uint64_t call)
{
    uint64_t multiple = call / TALLY_SINGLE_CALLS;

    return multiple ? (uint64_t)2 << (63 - __builtin_clzll(multiple)) : 1;
}

#endif
