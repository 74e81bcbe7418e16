/* About how large a number or a length is. It travels with each Dim, for the likely policy alone:
 * it proves nothing, and the sound policy never reads it. */
#ifndef NUMLIFT_ANALYSIS_MAGNITUDE_H
#define NUMLIFT_ANALYSIS_MAGNITUDE_H

#include "rewrite/library/api.h"
#include "rewrite/syntax/tree.h"

enum { A_HANDFUL = 4 };

/* A zeroed one is unknown. */
typedef struct {
    bool is_known;
    /* It comes from a default or from one caller's argument, so other runs may well be larger. */
    bool is_example;
    bool is_few; /* it counts axes, components or ghost cells, and does not grow with the problem */
    double about;
} Magnitude;

Magnitude magnitude_of(double about);
/* NaN if it is unknown. */
double magnitude_about(Magnitude self);
Magnitude magnitude_of_literal(const char *text);

Magnitude magnitude_fold(Operator op, Magnitude a, Magnitude b);
/* What a function of one number makes of it. */
Magnitude magnitude_apply(const Api *function, Magnitude self);
/* Where either may arrive: the larger. */
Magnitude magnitude_join(Magnitude a, Magnitude b);
Magnitude magnitude_least(Magnitude a, Magnitude b);
Magnitude magnitude_broadcast(Magnitude a, Magnitude b);
/* How many steps lie from `start` to `stop`. */
Magnitude magnitude_span(Magnitude start, Magnitude stop, Magnitude step);
/* A bound or step that is unknown, or left out, leaves the slice as long as it could be. */
Magnitude magnitude_slice(Magnitude length, Magnitude start, Magnitude stop, Magnitude step);

#endif
