/* A guess at what each finding would cost a port, to put them in order where no RUN does. */
#ifndef NUMLIFT_ASSESS_COST_H
#define NUMLIFT_ASSESS_COST_H

#include "assess/finding.h"

/* Of a `for`, a `while` or a comprehension, each time that it starts. */
double likely_passes(const Node *loop);
/* In operations of the runtime. The finding must still have its node. */
double likely_cost(const Finding *finding);
/* How much of its lines' time a finding answers for: little, if they are sound array work. */
double blame_of(const Finding *finding);
/* Whether a port would stop here or give another answer, and numlift cannot mend that. */
bool is_fault(const Finding *finding);

#endif
