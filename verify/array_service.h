/* Lends the compare kernels to the probe's judge, which starts numlift again for it.
 *
 * Each line of input is a JSON request, and gets a line in answer. A request has `dtype`, `shape`,
 * `rtol`, `atol`, and `expected` and `actual`, each with a `path` and perhaps an `offset` and
 * `strides` in bytes. The answer has the fields of ArrayErrors and `normwise`, or `error`.
 * Errors are given as text, since JSON has no infinity. */
#ifndef NUMLIFT_VERIFY_ARRAY_SERVICE_H
#define NUMLIFT_VERIFY_ARRAY_SERVICE_H

#include <stdbool.h>
#include <stdio.h>

#define ARRAY_SERVICE_COMMAND "internal-compare-arrays"

bool array_service_run(FILE *input, FILE *output);

#endif
