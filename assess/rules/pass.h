/* What the body of a loop does with arrays, for passes.c to judge. */
#ifndef NUMLIFT_ASSESS_PASS_H
#define NUMLIFT_ASSESS_PASS_H

#include "assess/rules/passes.h"

typedef struct {
    const Node *loop;
    SymbolList varying;                      /* the counters, and what is worked out from them */
    const Node *load, *store, *row, *window; /* the first array of each kind of access */
    NodeList accesses;                       /* every subscript by a counter */
    bool has_state;                          /* a whole array is carried from pass to pass */
    bool works_whole;  /* a pass computes on an array that is no piece of its own */
    bool calls_others; /* code that may do anything is called */
    bool hands_over;   /* and is given a piece, or is a step of its own */
} Pass;

void pass_add_varying(Pass *self, const Node *target);
bool pass_varies(const Pass *self, const Node *expression);
/* Notes all that is under `root`, once the counters are added. */
void pass_survey(Pass *self, const Node *root);

#endif
