/* What a run reported of its backend. Only verify/ sees this. */
#ifndef NUMLIFT_VERIFY_ACCOUNT_H
#define NUMLIFT_VERIFY_ACCOUNT_H

#include "verify/runner.h"

/* Takes in one of the run's events, if it is about that. */
void account_read_event(Arena *arena, const json_t *event, Run *run);

/* Whether its sums are added in one order, and so can give the same bits again. Several processors
 * add their parts as they finish, and so do the blocks of a single GPU. */
bool account_is_ordered(const Run *run);

/* "cuPyNumeric 26.06.01 (2 CPUs)", or NULL if the run imported no array package. */
const char *account_backend(Arena *arena, const Run *run);
/* The backend's name, and where the run's Numba kernels ran if it had any. */
const char *account_with_numba(Arena *arena, const char *backend, const Run *run);

#endif
