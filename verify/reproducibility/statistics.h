/* The test behind rule 2: whether groups of runs, each run with another seed, have the same means.
 * The first group is the reference. docs/verify.md states the test. */
#ifndef NUMLIFT_VERIFY_REPRODUCIBILITY_STATISTICS_H
#define NUMLIFT_VERIFY_REPRODUCIBILITY_STATISTICS_H

#include <stddef.h>

#define FALSE_ALARM_RATE 0.001
#define USUAL_MAX_BIAS 0.01
enum { USUAL_MOST_SEEDS = 24 };
/* With fewer seeds, a result that has two modes too often takes one in each group. */
enum { FIRST_ALARM = 6 };

/* Every series can raise an alarm. Its role says whether a pass needs it to be precise. */
typedef enum {
    ROLE_RESULT,      /* a number that was printed, returned or written */
    ROLE_RESULT_BULK, /* the mean or the spread of such an array */
    ROLE_STATE,       /* a number in a variable or a plot, which counts if no result varies */
    ROLE_STATE_BULK,  /* likewise */
    ROLE_DETAIL,      /* never */
    ROLE_FLAW,        /* 1 where a result is not finite: it must not vary at all */
} SeriesRole;

/* One number, in every run. */
typedef struct {
    const double *values; /* [seed * groups + group] */
    double scale;         /* what a bias is a share of; 0 for the reference's mean */
    double last_digit;    /* of a printed fraction, or 0 */
    SeriesRole role;
} Series;

typedef struct {
    size_t groups, seeds, most_seeds;
    double max_bias;
    double rtol, atol; /* within these, a difference is rounding */
} Sampling;

typedef enum {
    SAMPLES_AGREE,
    SAMPLES_DIFFER,
    SAMPLES_TOO_NOISY,
    SAMPLES_SUSPECT,    /* a difference that falls short of an alarm */
    SAMPLES_TOO_COARSE, /* too few digits were printed */
    SAMPLES_EMPTY,      /* nothing depends on the seed */
    SAMPLES_TOO_FEW,    /* try again with statistics_next_look seeds */
} SampleOutcome;

typedef struct {
    SampleOutcome outcome;
    /* The series that differs most clearly, or else the least precise of those that count. */
    size_t series, group;
    double reference, mean; /* of the first group, and of that one */
    double p;               /* of that difference, corrected for the number of comparisons */
    double bound;           /* the least bias that is ruled out, as a share */
    size_t varying;         /* series that vary with the seed or the group */
    size_t excused;         /* those that count, and are mostly noise or have too few digits */
    size_t first_excused;
} SampleVerdict;

/* How many seeds to have at the next look; for the first, give 0. */
size_t statistics_next_look(size_t seeds, size_t most_seeds);
SampleVerdict statistics_decide(const Series *series, size_t count, const Sampling *sampling);

/* The chance that Student's t is further from 0 than `t`, on either side. */
double student_tail(double t, size_t freedom);

#endif
