/* What the rewrites of RR-transfer ask of the loop that they take a transfer out of. */
#ifndef NUMLIFT_RECIPES_TRANSFER_H
#define NUMLIFT_RECIPES_TRANSFER_H

#include "rewrite/engine/rewrite.h"

/* Mentions within these statements, which the rewrite replaces, do not count. Any may be NULL. */
typedef struct {
    const Node *loop, *upload, *download;
} Trip;

/* That nothing in the loop runs unseen, and that what follows the loop runs whenever it ends. */
void require_plain_loop(Rewrite *self, Trip trip);

typedef enum {
    HOST_MAY_READ,   /* the array only goes up */
    HOST_IS_RENEWED, /* each download makes a new one */
    HOST_IS_FILLED,  /* each download writes into it */
} HostRole;

/* That the host leaves the array alone, under this name and any other, as far as `role` needs.
 * With `launched`, kernels may be given the name itself. */
void require_host_idle(Rewrite *self, Trip trip, const Node *host, HostRole role, bool launched);

/* That the variable is bound by `binding` alone within the loop, before each use there, and that no
 * use gives its array another name. Returns a use that may change the array, or NULL. */
const Node *require_device_only(Rewrite *self, Trip trip, const Node *binding, const Node *swap);

void move_above(Rewrite *self, const Node *statement, const Node *loop);
void move_below(Rewrite *self, const Node *statement, const Node *loop);

/* Around a loop that is short enough to repeat. require_plain_loop() does this too. */
void allow_transfer_guard(Rewrite *self, const Node *loop);

#endif
