/* A condition on values: one three-valued test, which the source, a RUN or a guard may settle. */
#ifndef NUMLIFT_CONDITIONS_PREDICATE_H
#define NUMLIFT_CONDITIONS_PREDICATE_H

#include "rewrite/analysis/value.h"
#include "rewrite/conditions/term.h"

typedef struct {
    const Node *node;
    bool on_entry;
    bool wants_number;
} Operand;

/* As it would be just before the anchor. A RUN can look at names, attributes, basic subscripts,
 * len() and arithmetic on numbers. */
#define ON_ENTRY(expression) ((Operand){.node = (expression), .on_entry = true})
/* The same, for an integer or a tuple of them whose value matters. */
#define NUMBER_ON_ENTRY(expression)                                                                \
    ((Operand){.node = (expression), .on_entry = true, .wants_number = true})
/* Any expression, whenever the program evaluates it, in the anchor or later in the same call. */
#define IN_PLACE(expression) ((Operand){.node = (expression)})

/* One set of values for a predicate's operands: inferred for all runs, inferred for one visible
 * call, seen on one visit, or inferred behind a guard. */
typedef struct {
    Arena *arena;
    const Value *values;
    size_t count;
    const void *data;
    bool seen;
    /* Only while a guard is being chosen. */
    TermList *terms;
    const bool *is_tested; /* by operand: a number that the guard bounds, as TESTED_INT says */
} OperandValues;

/* For a test that cannot prove something which the program could test on entry. Gives YES and adds
 * the term if a guard is being chosen, and else MAYBE. */
Truth given_term(const OperandValues *self, Term term);
/* The same for all that makes a name, attribute or item safe to read once, ahead of its time. */
Truth given_access(const OperandValues *self, const Node *reference);

typedef enum {
    FACT_NEEDED,
    FACT_VETO, /* stands in the way only if it is refuted */
    FACT_GATE, /* its first operand is an array; if refuted, the site is not even reported */
    /* The same, for an edit that is right for anything and only worth making on an array. It is
     * the one condition for which a RUN's word is enough. */
    FACT_WORTH,
} FactRole;

typedef struct {
    const Node *anchor; /* a statement */
    const Operand *operands;
    size_t count; /* a rewrite may have 64 different operands at one anchor */
    Truth (*test)(const OperandValues *values);
    const void *data; /* for the test; must outlive the visit */
    FactRole role;
} Predicate;

/* For a Fact's initialiser. The operands are copied. */
#define OPERANDS(...)                                                                              \
    .operands = (const Operand[]){__VA_ARGS__},                                                    \
    .count = sizeof((const Operand[]){__VA_ARGS__}) / sizeof(Operand)

#endif
