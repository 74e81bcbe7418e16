/* When two numbers count as the same without further runs. spread.h goes on from there. */
#ifndef NUMLIFT_VERIFY_JUDGE_TOLERANCE_H
#define NUMLIFT_VERIFY_JUDGE_TOLERANCE_H

#include "verify/judge/values.h"
#include "verify/runner.h"

#include <complex.h>

#define REDUCTION_RTOL 1e-5
/* TF32 rounds each factor to 11 bits, so a product errs by 2^-10, and two runs by twice that. */
#define TF32_RTOL 2e-3

typedef struct {
    bool exact;
    double rtol, atol;  /* the user's; negative when not given */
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

/* What the original's own spread says of an error beyond the fixed tolerance. */
typedef enum {
    CAUSE_UNKNOWN,
    CAUSE_ROUNDING, /* it is within the spread, and small: a close match */
    /* Differences: */
    CAUSE_NEARLY,  /* another run may well explain it */
    CAUSE_MISTAKE, /* it comes before rounding has had time to grow */
    /* Doubts: */
    CAUSE_BAD_LUCK, /* a few elements among very many are nearly explained */
    CAUSE_MARGINAL, /* it is at the edge of the spread, and takes digits from a real signal */
    CAUSE_BURIED,   /* many small elements are off by a rounding error of the large ones */
    CAUSE_FLIP,     /* rounding too changes that integer, shape or word */
    CAUSE_CHAOS,    /* rounding moves it as far, which is far */
    CAUSE_FREEDOM,  /* see freedoms.h */
} Cause;

/* The runs that show the spread: the repeat, and those with other rounding. */
enum { TWIN_REPEAT, TWIN_ROUNDED, TWINS = TWIN_ROUNDED + ROUNDED_RUNS };

/* How two values fall short of being identical. A zeroed one says that they do not. */
typedef struct {
    Match match;
    Cause cause;
    const char *detail;   /* "was 0.25, is now 0.5" */
    const char *position; /* "[3, 4]", or NULL */
    const char *before, *after;
    bool is_numeric; /* some tolerance would accept it, and `errors` is filled in */
    Errors errors;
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
Limits tolerance_limits(const Tolerance *self, const char *dtype, size_t count);
void doubles_sort(DoubleList values);

Errors errors_largest(Errors a, Errors b);
Mismatch mismatch_of(Arena *arena, const char *before, const char *after);
/* Whether the value has hardly a digit that is not rounding, as a solver's last residual. */
bool mismatch_is_all_error(const Mismatch *self);
/* Whether it is within the fixed tolerance as a whole, if not element by element. */
bool mismatch_is_close_in_norm(const Mismatch *self);
/* Makes a doubt of it. */
void mismatch_put_down_to(Mismatch *self, Cause cause);
/* It leaves the wording to the caller. */
Mismatch compare_floats(double complex old, double complex new, const char *dtype, bool exact,
                        Limits limits);
/* Whether a number did what a duration, a rate or a date does under a wild clock. */
bool follows_clock(double usual, double wild);

#endif
