/* The vectoriser that RR-loop and RR-broadcast share. */
#ifndef NUMLIFT_LOOPS_VECTORISE_H
#define NUMLIFT_LOOPS_VECTORISE_H

#include "rewrite/engine/rewrite.h"

bool has_inner_loop(const Node *loop);
/* Whether it is an innermost loop whose passes already work on rows or columns. */
bool is_row_loop(const Node *loop);
/* Proposes the ways to run the loop's passes at once, best first, or says why there is none. */
void vectorise(RecipeContext *context, const Node *loop);
/* The same for a comprehension in any other statement. It says nothing of one that has no way. */
void vectorise_comprehension(RecipeContext *context, const Node *statement);

#endif
