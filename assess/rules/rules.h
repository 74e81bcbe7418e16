/* Every rule, and the questions that several of them ask. */
#ifndef NUMLIFT_ASSESS_RULES_H
#define NUMLIFT_ASSESS_RULES_H

#include "assess/rules/rule.h"

/* scales.c */
extern const Rule RULE_ELEMENTWISE, RULE_REDUCTION, RULE_PRODUCT, RULE_SELECTION, RULE_STENCIL,
    RULE_REUSE, RULE_MASK;
/* loops.c */
extern const Rule RULE_ELEMENT_LOOP, RULE_VECTORIZE, RULE_ITERATION, RULE_BUILTIN;
/* small_work.c */
extern const Rule RULE_SMALL_WORK;
/* syncs.c */
extern const Rule RULE_CONVERSION, RULE_BRANCH, RULE_HIDDEN_WAIT;
/* gaps.c */
extern const Rule RULE_STEP, RULE_OTHER_DTYPE, RULE_ORDER, RULE_GAP;
/* hosts.c */
extern const Rule RULE_MPI, RULE_MIXING, RULE_HOST_LIBRARY, RULE_BOUNDARY;
/* transfers.c */
extern const Rule RULE_TRANSFER;
/* operands.c */
extern const Rule RULE_OPERAND;
/* leftovers.c */
extern const Rule RULE_SUBCLASS, RULE_TRAP, RULE_HOST_WRITE, RULE_WRAPPED_INDEX,
    RULE_IMPORT_BY_NAME;
/* allocations.c */
extern const Rule RULE_ALLOCATION, RULE_REBINDING, RULE_JOIN, RULE_RESHAPE;
/* indexing.c */
extern const Rule RULE_COORDINATES, RULE_WRITE_THROUGH, RULE_OWN_TRANSPOSE;
/* spread.c */
extern const Rule RULE_FACTORISATION, RULE_TRANSFORM, RULE_DRAW, RULE_SOLVE, RULE_REACH, RULE_SEED;
/* tuning.c */
extern const Rule RULE_PRECISION, RULE_CHAIN;
/* numba.c */
extern const Rule RULE_NUMBA_TRANSFER, RULE_NUMBA_ALLOCATION, RULE_NUMBA_SCRATCH,
    RULE_NUMBA_LOCAL_ARRAY;

#define ON_LOOPS (ON(N_FOR) | ON(N_WHILE) | ON(N_COMPREHENSION))

/* Each keeps the present rule from telling one thing twice, so ask last. */
bool is_first_in_statement(Assessor *self, const Node *node);
bool is_first_in_piecemeal_loop(Assessor *self, const Node *node);

/* The boolean array among a subscript's indices, or NULL. */
const Node *mask_in(const Node *subscript);
/* A cheap test to put before table_name: an import, or a member of an array or a generator. */
bool may_be_numpy(const Node *name);
/* Whether a comment takes the node off a port's list of what is left for a person. */
bool is_excused_from_port(const Assessor *self, const Node *node);
/* The array that a host library or a compiled function writes to in this call, or NULL. */
const Node *filled_on_host(const Assessor *self, const Node *call);

#endif
