/* What a recipe works with. It proposes rewrites, each a list of conditions and a list of edits,
 * and the engine decides which to make. A recipe never sees the evidence, so it proposes the same
 * rewrites with and without a RUN. */
#ifndef NUMLIFT_ENGINE_REWRITE_H
#define NUMLIFT_ENGINE_REWRITE_H

#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/sharing.h"
#include "rewrite/analysis/value_analysis.h"
#include "rewrite/edit/layout.h"
#include "rewrite/engine/engine.h"

typedef struct Rewrite Rewrite;

/* One recipe's look at one version of a file. */
typedef struct {
    Arena *arena;
    Module *module;
    const PlanOptions *options;
    const struct History *history;
    Vec(Rewrite *) rewrites;
} RecipeContext;

typedef struct Recipe {
    RecipeInfo info;
    /* Called for each statement that may be edited, in source order. A recipe with
     * `whole_file` set gets the module's own node instead, once. */
    void (*visit)(RecipeContext *context, Node *statement);
} Recipe;

/* Proposes a rewrite of `node`, summarised as an imperative. Consecutive proposals for one node are
 * alternatives, of which the first that holds is made. The summary must tell them apart. */
Rewrite *propose(RecipeContext *context, const Node *node, const char *format, ...) PRINTF_LIKE(3);

/* The line that the node has, or came from, in the user's own text. */
int line_of(const Rewrite *self, const Node *node);

/* Rewrites that claim the same thing are made one at a time, with a fresh analysis in between. */
void claim(Rewrite *self, const void *thing);

enum {
    ROUNDS_DIFFERENTLY = 1 << 0, /* else verification demands the same bits */
    ADDS_PASSES = 1 << 1,
    THINS_OUTPUT = 1 << 2,
    NEEDS_CHECK_EVERY = 1 << 3,
    IS_LONG_SHOT = 1 << 4, /* if no alternative holds, a later one's reasons say more */
};

void mark(Rewrite *self, unsigned traits);
/* The variable, which nothing reads, may end up with another value or none. */
void mark_dead(Rewrite *self, const Symbol *symbol);

/* Conditions that the source settles. Each returns whether it is proved. */

bool require(Rewrite *self, bool holds, const char *format, ...) PRINTF_LIKE(3);
/* Refuted unless `culprit` is NULL. The reason reads "line 9 <does>". */
bool require_none(Rewrite *self, const Node *culprit, const char *does, const char *format, ...)
    PRINTF_LIKE(4);
/* The same when the culprit only leaves it unknown, and no RUN can help. */
bool doubt_unless_none(Rewrite *self, const Node *culprit, const char *does, const char *format,
                       ...) PRINTF_LIKE(4);
/* Whether the conditions so far have settled that it will not be made, so the rest can be spared.
 */
bool is_refuted(const Rewrite *self);

/* Conditions on values, which the source or a RUN may settle. */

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

/* One set of values for a fact's operands: inferred for all runs, inferred for one visible call,
 * or seen on one visit. */
typedef struct {
    Arena *arena;
    const Value *values;
    size_t count;
    const void *data;
    bool seen;
} OperandValues;

typedef enum {
    FACT_NEEDED,
    FACT_VETO,       /* stands in the way only if it is refuted */
    FACT_GATE,       /* its first operand is an array; if refuted, the site is not even reported */
    FACT_QUIET_GATE, /* the same, where another condition's sentence says as much to a reader */
} FactRole;

typedef struct {
    const Node *anchor; /* a statement */
    const Operand *operands;
    size_t count; /* a rewrite may have 64 different operands at one anchor */
    Truth (*test)(const OperandValues *values);
    const void *data; /* for the test; must outlive the visit */
    FactRole role;
    bool must_evaluate; /* a visit that skips an in-place operand refutes it, and is not ignored */
} Predicate;

/* For a Fact's initialiser. The operands are copied. */
#define OPERANDS(...)                                                                              \
    .operands = (const Operand[]){__VA_ARGS__},                                                    \
    .count = sizeof((const Operand[]){__VA_ARGS__}) / sizeof(Operand)

void require_fact(Rewrite *self, Predicate fact, const char *format, ...) PRINTF_LIKE(3);

typedef enum { NO_SHARING, SAME_VIEW_ALLOWED } Overlap;

/* That two operands have no memory in common. */
void require_apart(Rewrite *self, const Node *anchor, Operand a, Operand b, Overlap allowed,
                   const char *format, ...) PRINTF_LIKE(6);

/* Edits. A comment within replaced text moves above the statement, unless the new text has it. */

void replace(Rewrite *self, const Node *node, const char *format, ...) PRINTF_LIKE(3);
void replace_span(Rewrite *self, const Node *statement, Span span, const char *format, ...)
    PRINTF_LIKE(4);
/* Each adds one line, at the statement's indentation, after any that were added there before. */
void insert_before(Rewrite *self, const Node *statement, const char *format, ...) PRINTF_LIKE(3);
void insert_after(Rewrite *self, const Node *statement, const char *format, ...) PRINTF_LIKE(3);
/* As insert_before, but ahead of the comments that introduce the statement. */
void insert_above(Rewrite *self, const Node *statement, const char *format, ...) PRINTF_LIKE(3);
/* Its comment stays, unless an earlier edit has taken it along. */
void delete_statement(Rewrite *self, const Node *statement);
/* Puts a run of statements of one block under `if condition:`. */
void wrap_in_if(Rewrite *self, const Node *first, const Node *last, const char *condition);

/* A name like `wanted` that means nothing yet where the node stands. */
const char *fresh_name(Rewrite *self, const Node *where, const char *wanted);
/* How to write NumPy's `name` ("add", "linalg.solve") there. Adds an import if there is no way. */
const char *numpy_name(Rewrite *self, const Node *where, const char *name);
/* Likewise for one that does no array work. If the target lacks it, it gets an import of its own,
 * which stays right when the file's `np` becomes the target. */
const char *host_name(Rewrite *self, const Node *where, const char *name);

#endif
