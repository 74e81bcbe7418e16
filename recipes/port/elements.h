/* The parts of RR-elements. */
#ifndef NUMLIFT_RECIPES_PORT_ELEMENTS_H
#define NUMLIFT_RECIPES_PORT_ELEMENTS_H

#include "rewrite/engine/rewrite.h"

/* elements_reach.c */

/* Whether a function that the code calls may change the array or, if `is_written`, read it, other
 * than through an argument. */
bool is_in_reach_of_calls(const Node *code, const Node *array, bool is_written);
/* Whether this use may read an array: as itself, or as an item of a container. */
bool may_show_array(const Node *reference);
/* By the loop's own stores, or by what it calls. */
bool is_written_in(const Node *loop, const Node *array);

/* elements_callbacks.c */

void keep_callback_on_host(RecipeContext *context, const Node *function);

/* elements_tables.c */

void keep_table_on_host(RecipeContext *context, const Node *statement);

#endif
