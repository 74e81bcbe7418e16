/* Lends XORWOW to the probe's emulation of GPUs, which starts numlift again for it.
 *
 * A request is a line. Its answer is the line "ok" and then bytes, or a line that gives the cause.
 *
 *     start SEED COUNT FOLDERS    gives the states of COUNT subsequences
 *     next COUNT                  takes a state after the line; gives COUNT words and the new state
 *
 * The caller keeps the states, so that a forked process can go on with its parent's. */
#ifndef NUMLIFT_VERIFY_REPRODUCIBILITY_DRAW_SERVICE_H
#define NUMLIFT_VERIFY_REPRODUCIBILITY_DRAW_SERVICE_H

#include <stdbool.h>
#include <stdio.h>

#define DRAW_SERVICE_COMMAND "internal-draw"

bool draw_service_run(FILE *input, FILE *output);

#endif
