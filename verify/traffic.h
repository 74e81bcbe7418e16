/* What each step of a port's hot loop moves between the host and the device. Only verify/ sees
 * this. */
#ifndef NUMLIFT_VERIFY_TRAFFIC_H
#define NUMLIFT_VERIFY_TRAFFIC_H

#include "verify/messages.h"

typedef struct {
    Quote header;
    int64_t passes;
    int64_t passes_with_arrays; /* on which one was transferred */
} LedgerLoop;

/* What one line did while some loops were running. */
typedef struct {
    LineTraffic line;
    IntegerList loops; /* their places in the ledger */
} Charge;

/* Of all of a run's processes. */
typedef struct {
    Vec(LedgerLoop) loops;
    Vec(Charge) charges;
} Ledger;

/* Takes in the probe's "traffic" event. */
void ledger_add(Arena *arena, Ledger *self, const json_t *event);
/* Its lines are yet to be quoted. */
HotLoop ledger_hot_loop(Arena *arena, const Ledger *self);

#endif
