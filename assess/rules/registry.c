#include "assess/rules/rules.h"

#include <strings.h>

/* By code: the migration guide's, then numlift's own. */
static const Rule *const RULES[] = {
    &RULE_ELEMENTWISE,
    &RULE_REDUCTION,
    &RULE_PRODUCT,
    &RULE_SELECTION,
    &RULE_STENCIL,
    &RULE_REUSE,
    &RULE_MASK,
    &RULE_ELEMENT_LOOP,
    &RULE_VECTORIZE,
    &RULE_ITERATION,
    &RULE_CONVERSION,
    &RULE_BRANCH,
    &RULE_STEP,
    &RULE_OTHER_DTYPE,
    &RULE_MPI,
    &RULE_ORDER,
    &RULE_BUILTIN,
    &RULE_MIXING,
    &RULE_ALLOCATION,
    &RULE_REBINDING,
    &RULE_JOIN,
    &RULE_COORDINATES,
    &RULE_WRITE_THROUGH,
    &RULE_RESHAPE,
    &RULE_HOST_LIBRARY,
    &RULE_FACTORISATION,
    &RULE_TRANSFORM,
    &RULE_DRAW,
    &RULE_SOLVE,
    &RULE_GAP,
    &RULE_REACH,
    &RULE_SEED,
    &RULE_PRECISION,
    &RULE_BOUNDARY,
    &RULE_OWN_TRANSPOSE,
    &RULE_SUBCLASS,
    &RULE_OPERAND,
    &RULE_TRAP,
    &RULE_HOST_WRITE,
    &RULE_WRAPPED_INDEX,
    &RULE_IMPORT_BY_NAME,
    &RULE_HIDDEN_WAIT,
    &RULE_TRANSFER,
    &RULE_CHAIN,
    &RULE_SMALL_WORK,
    &RULE_NUMBA_TRANSFER,
    &RULE_NUMBA_ALLOCATION,
    &RULE_NUMBA_SCRATCH,
    &RULE_NUMBA_LOCAL_ARRAY,
};

size_t rule_count(void)
{
    return COUNT_OF(RULES);
}

const Rule *rule_at(size_t index)
{
    return RULES[index];
}

const RuleInfo *rule_info(size_t index)
{
    return &RULES[index]->info;
}

const RuleInfo *rule_named(const char *id)
{
    for (size_t i = 0; i < rule_count(); i++)
        if (strcasecmp(id, rule_info(i)->code) == 0 || strcasecmp(id, rule_info(i)->name) == 0)
            return rule_info(i);
    return NULL;
}

const char *rule_class_name(RuleClass class)
{
    static const char *const names[] = {"blocks", "refactor", "info", "scales"};

    return names[class];
}
