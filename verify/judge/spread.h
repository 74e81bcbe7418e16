/* Sets the errors of the new code against the original's own spread: how far each element moved
 * when the original ran again, and with other rounding. */
#ifndef NUMLIFT_VERIFY_JUDGE_SPREAD_H
#define NUMLIFT_VERIFY_JUDGE_SPREAD_H

#include "verify/judge/scale.h"

enum { SPREAD_BLOCK = 64 };

/* One element. A distance is infinite if NaN or infinity is on one side only. */
typedef struct {
    double size;           /* the original's magnitude */
    double error;          /* 0 if it is within the fixed tolerance */
    double spreads[TWINS]; /* 0 for a run that was not made */
    double epsilon;        /* of its type; 0 for an integer */
} Movement;

/* The account of one value. Start it with `scale` alone. */
typedef struct {
    Scale *scale;
    size_t elements;
    size_t rounded;     /* errors that are within the spread, and small */
    size_t marginal;    /* those of them that are small only beside other data, and barely within */
    size_t sensitive;   /* within the spread, and too large to be dismissed */
    size_t flipped;     /* likewise, in integers */
    size_t unexplained; /* beyond the spread */
    size_t far;         /* those of them that no further run is likely to explain */
    size_t first_unexplained;
    double largest_unexplained, largest_room;
    double epsilon; /* the largest among its elements */
    /* Before the first sensitive element: those that moved a little, and how many are unexplained.
     */
    size_t early, early_unexplained;
} Spread;

double distance_between(double complex a, double complex b);

/* Up to SPREAD_BLOCK neighbours, which say something of one another's spread. */
void spread_add(Spread *self, const Movement *block, size_t count);
/* Amends a mismatch that the fixed tolerance found to be a difference. */
void spread_apply(const Spread *self, const Tolerance *tolerance, Mismatch *mismatch);

#endif
