/* Infers the values in one frame, given what its parameters are.
 *
 * The general world assumes nothing of them and covers every pass of every loop, so what holds in
 * it is proved. A sample world follows only the first pass, with the arguments of one visible call,
 * so what fails in it is refuted. */
#ifndef NUMLIFT_FACTS_WORLD_H
#define NUMLIFT_FACTS_WORLD_H

#include "rewrite/facts/flow.h"
#include "rewrite/facts/value.h"

typedef struct World World;

typedef struct {
    World *world;
    const Node *call; /* NULL for the sample that assumes nothing of the parameters */
} Sample;

World *general_world(Scope *frame);
/* `arguments` has a value for each parameter, or is NULL. */
World *sample_world(Scope *frame, const Value *arguments);
/* Sample 0 assumes nothing, and the rest follow the visible calls. Past the last, `world` is NULL.
 * Each is made when it is first asked for, since most need another file to be read. */
Sample sample_at(Scope *frame, size_t index);

/* Of an expression where it stands. Of a name that is being bound, the value that it gets. */
Value world_value(World *self, const Node *node);
/* What the expression would be if it were evaluated just before `step`. */
Value world_value_before(World *self, const Node *node, const Step *step);
/* In the general world. */
Value value_of(const Node *node);

#endif
