/* When two numbers count as the same. docs/verification.md gives the rule and its reasons. */
#ifndef NUMLIFT_VERIFY_JUDGE_TOLERANCE_H
#define NUMLIFT_VERIFY_JUDGE_TOLERANCE_H

#include "verify/judge/values.h"

#include <complex.h>

#define REDUCTION_RTOL 1e-5
/* TF32 rounds each factor to 11 bits, so a product errs by 2^-10, and two runs by twice that. */
#define TF32_RTOL 2e-3

typedef struct {
    bool exact;
    double rtol, atol;  /* the user's; negative when not given */
    double slack;       /* widens the default, for the types that have digits to spare; or 0 */
    bool across;        /* the two sides ran on different backends */
    bool across_counts; /* or on different numbers of processors */
    bool tf32;          /* and one of them multiplied float32 matrices in TF32 */
} Tolerance;

typedef struct {
    double rtol, atol;
} Limits;

typedef struct {
    double absolute, relative, ulps, normwise;
} Errors;

typedef enum { MATCH_SAME, MATCH_CLOSE, MATCH_UNKNOWN, MATCH_DIFFERENT } Match;

/* How two values fall short of being identical. A zeroed one says that they do not. */
typedef struct {
    Match match;
    const char *detail;   /* "was 0.25, is now 0.5" */
    const char *position; /* "[3, 4]", or NULL */
    const char *before, *after;
    bool is_numeric; /* some tolerance would accept it, and `errors` is filled in */
    Errors errors;
    double rtol_needed;
    Limits limits;
    int64_t differing, elements;
    const Leaf *arrays[2]; /* for a picture; or NULL */
    size_t first;          /* the place of the first element that differs */
} Mismatch;

typedef Vec(double) DoubleList;

double dtype_epsilon(const char *dtype);
bool is_single_precision(const char *dtype);

/* The share of a value that rounding may take, whatever the user has asked for. */
double tolerance_rounding(const Tolerance *self, const char *dtype, size_t count);
double tolerance_relative(const Tolerance *self, const char *dtype, size_t count);
double tolerance_absolute(const Tolerance *self, const char *dtype, size_t count, double typical);
/* It reorders them. */
double typical_size(DoubleList magnitudes);
void doubles_sort(DoubleList values);

Errors errors_largest(Errors a, Errors b);
Mismatch mismatch_of(Arena *arena, const char *before, const char *after);
/* It leaves the wording to the caller. */
Mismatch compare_floats(double complex old, double complex new, const char *dtype, bool exact,
                        Limits limits);
/* Whether a number did what a duration, a rate or a date does under a wild clock. */
bool follows_clock(double usual, double wild);

#endif
