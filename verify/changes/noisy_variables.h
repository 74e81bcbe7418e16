/* Chooses the variables that get noise at one anchor. */
#ifndef NUMLIFT_VERIFY_CHANGES_NOISY_VARIABLES_H
#define NUMLIFT_VERIFY_CHANGES_NOISY_VARIABLES_H

#include "verify/changes/lineage.h"

/* Outermost statements that differ, as each side has them. */
typedef struct {
    const FilePair *pair;
    const char *scope;
    const Statement *functions[2]; /* NULL in a script */
    StatementList outermost[2];    /* all of the scope's, but for definitions */
    size_t start[2], end[2];       /* among those */
    StatementList earlier[2];      /* all that is in the blocks before it */
} Block;

typedef struct {
    const char *label;    /* it ends with a dot for an object that is only replaced as a whole */
    const char *word;     /* see variables.h */
    const char *names[2]; /* by side */
    bool is_divisor; /* the block divides by it, and the file never counts or indexes with it */
} NoisyVariable;

typedef Vec(NoisyVariable) NoisyVariableList;

StatementList block_body(const Block *self, Side side);
NoisyVariableList noisy_variables(Arena *arena, const Block *block, const Lineage *lineage);

#endif
