/* What a recipe works with. It proposes rewrites, each a list of conditions and a list of edits,
 * and the engine decides which to make. A recipe never sees the evidence, so it proposes the same
 * rewrites with and without a RUN, and whether or not they will get a guard.
 *
 * Recipes match in plain C, not in a pattern language: nearly every match needs a resolved name or
 * a value, which a textual pattern cannot give. */
#ifndef NUMLIFT_ENGINE_REWRITE_H
#define NUMLIFT_ENGINE_REWRITE_H

#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/sharing.h"
#include "rewrite/analysis/value_analysis.h"
#include "rewrite/conditions/predicate.h"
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
    IS_GUESS = 1 << 5,     /* of what its operands are: only a RUN may choose its guard */
    SHARES_GUARD = 1 << 6, /* its guard is around a loop that stays, and serves its other sites */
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

void require_fact(Rewrite *self, Predicate fact, const char *format, ...) PRINTF_LIKE(3);

/* That no operator, subscript or attribute in the step runs unknown code that could change what
 * the expression reads. */
void require_known_operands(Rewrite *self, const Step *step, const Node *expression);

typedef enum { NO_SHARING, SAME_VIEW_ALLOWED } Overlap;

/* That two operands have no memory in common. The first is one that is written. */
void require_apart(Rewrite *self, const Node *anchor, Operand a, Operand b, Overlap allowed,
                   const char *format, ...) PRINTF_LIKE(6);

/* Guards. A condition on values that the source does not prove is then tested by the program, which
 * falls back on the original code. Without one of these, such a rewrite is not made. */

/* The rewrite's edits, other than imports, all lie in this run of statements of one block. */
void allow_guard(Rewrite *self, const Node *first, const Node *last);
/* Takes that back. */
void forbid_guard(Rewrite *self);
/* For the guard of a loop: `test` reads only what its header does, and holds if it makes a pass.
 * The guard may then also test names that could be undefined. */
void guard_entered_if(Rewrite *self, const char *test);
/* The rewrite is one replace() of this expression. */
void allow_guard_on(Rewrite *self, const Node *expression);
/* For a predicate's test, as given_term() is: whether `test` holds just before `statement`, by the
 * guard that is being chosen or by one in the text. It evaluates nothing but `reads`, which the
 * caller has shown cannot raise. */
Truth given_test(const Rewrite *self, const OperandValues *values, const Node *statement,
                 const Node *reads, const char *test);
/* A name, attribute or literal item that the guard may test, and what it is taken to be if no RUN
 * or visible call tells. With none of these, the guard may test all that its code reads. */
void expect(Rewrite *self, const Node *reference, Value likely);

/* For a rewrite that tests its own inputs, in a plan with a RUN: what that saw of them before the
 * anchor. See Watch.words. NULL if it has yet to be asked, and the rewrite then waits. */
const Observed *observed_kinds(Rewrite *self, const Node *anchor, StringList words,
                               const char *tools);
/* Such a rewrite's guard, for statements that stay as its fallback. `test` may span lines, and each
 * of `lines` is run if it holds. */
void guard_by_hand(Rewrite *self, const Node *first, const Node *last, const char *test,
                   StringList lines);

/* For a port: a function that guards call, as it must be once `np` is the runtime. */
void retarget_guard_helper(Rewrite *self, const Node *definition, Target runtime);

/* Whether reading the reference there could raise a NameError. A global that is only ever set under
 * a condition, or by a function, may not exist yet. */
bool may_be_undefined(const Node *reference, const Node *where);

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
/* These put a run of statements of one block under `header:`, or under `if condition:`. */
void wrap_in_block(Rewrite *self, const Node *first, const Node *last, const char *header);
void wrap_in_if(Rewrite *self, const Node *first, const Node *last, const char *condition);

/* The module's own statement that the node is part of. */
const Node *top_statement(const Node *node);
bool may_load_without_numpy(Module *module);
/* These add to the top of the file, for use by `where`. In a definition, a tab stands for one level
 * of indentation. */
void add_import_line(Rewrite *self, const Node *where, const char *line);
void add_definitions(Rewrite *self, const Node *where, const char *text);
/* Definitions that are part of the new code, and stand above such a statement. */
void define_above(Rewrite *self, const Node *statement, const char *text);

/* A name like `wanted` that means nothing yet where the node stands. */
const char *fresh_name(Rewrite *self, const Node *where, const char *wanted);
/* How to write NumPy's `name` ("add", "linalg.solve") there. Adds an import if there is no way. */
const char *numpy_name(Rewrite *self, const Node *where, const char *name);
/* Likewise for one that does no array work. If the target lacks it, it gets an import of its own,
 * which stays right when the file's `np` becomes the target. */
const char *host_name(Rewrite *self, const Node *where, const char *name);

#endif
