/* How many runs may go on at once. Only verify/ sees this. */
#ifndef NUMLIFT_VERIFY_OVERLAP_H
#define NUMLIFT_VERIFY_OVERLAP_H

#include "verify/runner.h"

/* Of these requests, from the first on. It goes by what the original took. */
size_t overlap_width(const Verifier *verifier, const RunRequest *requests, size_t count);

#endif
