/* An array that a loop grows by a join on each pass, and whether one join would do the same. */
#ifndef NUMLIFT_RECIPES_JOINS_H
#define NUMLIFT_RECIPES_JOINS_H

#include "rewrite/engine/rewrite.h"

typedef struct {
    const Node *statement, *loop, *name, *call, *piece;
    const Node *axis; /* or NULL */
    bool flattens;    /* np.append with no axis */
} Growth;

/* Whether the function puts a list of arrays end to end, along an axis that its result has too. */
bool joins_on_an_axis(FunctionId function);
/* That no pass's join raises, and that one join gives the same dtype, values and layout. */
void require_one_join(Rewrite *self, const Growth *growth);
/* Whether the seed has one of `dtypes`, and joining it with nothing is as good as leaving it. */
bool joins_alone(const Growth *growth, Dtypes dtypes);

#endif
