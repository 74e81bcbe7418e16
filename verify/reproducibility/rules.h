/* What became of each reproducibility rule. docs/verify.md states them. */
#ifndef NUMLIFT_VERIFY_REPRODUCIBILITY_RULES_H
#define NUMLIFT_VERIFY_REPRODUCIBILITY_RULES_H

#include "base/text.h"

typedef enum {
    RULE_SAME_SEED,
    RULE_DEVICE_DRAWS,
    RULE_HOST_DRAWS,
    RULE_REDUCTIONS,
    REPRODUCIBILITY_RULES
} ReproducibilityRule;

/* From the least to the most serious. */
typedef enum { RULE_NOT_APPLICABLE, RULE_PASSED, RULE_INCONCLUSIVE, RULE_FAILED } RuleState;

typedef struct {
    RuleState state;
    const char *explanation;
} RuleResult;

/* A zeroed one says that no rule was checked. */
typedef struct {
    const char *where;     /* "1, 2 and 4 GPUs" */
    const char *emulation; /* which counts were emulated and how, or NULL */
    RuleResult items[REPRODUCIBILITY_RULES];
    int seeds;    /* that rule 2 tried at each count */
    bool decided; /* the verdict is a rule's, and not that of before against after */
} RuleResults;

/* "same seed" */
const char *reproducibility_name(ReproducibilityRule rule);
/* "rule 1, same seed" */
const char *reproducibility_title(Arena *arena, ReproducibilityRule rule);

#endif
