/* Whether code takes an array only one element at a time, by the likely policy. A wrong guess costs
 * time or raises, since it only decides which side holds a copy. */
#ifndef NUMLIFT_RECIPES_PORT_ELEMENT_USES_H
#define NUMLIFT_RECIPES_PORT_ELEMENT_USES_H

#include "rewrite/analysis/likely/guess.h"

enum {
    TAKES_ELEMENTS = 1 << 0,
    STORES_ELEMENTS = 1 << 1,
    TAKES_WHOLE = 1 << 2, /* anything but those and a look at its shape */
};

/* Of one mention of an array, followed into the file's own functions. */
unsigned element_use(const Node *mention);
/* Whether Python goes through the expression's items, by a loop or one of its own functions. */
bool is_iterated(const Node *expression);
/* Whether the code, or a function of the file that it calls, works on whole arrays or rows. */
bool has_whole_array_work(const Node *code);

#endif
