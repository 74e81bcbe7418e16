/* A proposed rewrite from the engine's side, and the history of the text that it applies to. */
#ifndef NUMLIFT_ENGINE_PROPOSAL_H
#define NUMLIFT_ENGINE_PROPOSAL_H

#include "rewrite/conditions/hypothesis.h"
#include "rewrite/edit/edits.h"
#include "rewrite/engine/rewrite.h"

/* The edits that led from the user's text to the present one. */
typedef struct History {
    Tree original; /* only its line starts */
    Vec(EditList) passes;
} History;

/* Where an offset came from. The identity stays the same whichever other sites are rewritten. */
typedef struct {
    int line;
    uint64_t identity;
} Origin;

Origin history_origin(const History *self, uint32_t offset);

typedef struct {
    Predicate fact;
    const char *sentence;
    bool about_overlap;
    Overlap allowed;
} Question;

typedef struct {
    const Node *reference;
    Value likely;
} Expectation;

typedef struct {
    const Node *first, *last; /* statements, or one expression; NULL if it may have no guard */
    Vec(Expectation) inputs;
    const char *entered; /* of a loop: the test that it makes a pass, from its header alone */
    /* Set by weigh(). */
    Vec(const Question *) open; /* what only a guard could prove */
    const Observed *observed;   /* at its first statement */
    /* Set by find_guard(). */
    const char *text;
    bool is_from_run;
} Guard;

struct Rewrite {
    RecipeContext *context;
    const Node *node;
    const char *summary;
    SiteKind kind;
    unsigned traits;
    Vec(Condition) conditions;
    Vec(Question) questions;
    Vec(const void *) claims;
    StringList dead_names, fresh_names;
    EditList edits;
    const char *helpers[GUARD_HELPER_COUNT]; /* the names of those that it defines */
    Guard guard;
    bool has_doubt;        /* a condition is unknown that is not about values */
    StringList host_names; /* that its edits import one by one */
    const char *imported;  /* the name under which one of its edits imports NumPy */
    const char *backend;   /* as in Site */
    StringList shared;
    /* Set by weigh(). */
    Evidence evidence;
    bool is_no_site;
    WatchList watches; /* what a RUN has yet to be asked */
};

void add_edit(Rewrite *self, Edit edit);
void add_condition(Rewrite *self, Condition condition);
/* Turns the questions into conditions, and sums the evidence up. */
void weigh(Rewrite *self);
/* After that, proves what is left by adding a guard, if there is one that does. */
bool find_guard(Rewrite *self);

/* Between evidence.c and guard.c. */

/* Whether the analysis proves it. `guard` takes the terms that this needs. */
bool is_proved_behind(const Rewrite *self, const Question *question, ValueAnalysis *analysis,
                      OperandValues guard, const HypothesisList *hypotheses);
void list_guard_inputs(Rewrite *self);
/* What the visit saw of one of them. */
Value seen_on_entry(const Rewrite *self, const Visit *visit, const Node *reference);

/* Puts the edits behind a test of all of `tests`, and the original code after them. */
void write_guard(Rewrite *self, StringList tests);
/* A function at the top of the file: after `last`, or with none above `next`. A tab in the text
 * stands for one level of indentation. */
void insert_definition(Rewrite *self, const Node *last, const Node *next, const char *text);
void replace_definition(Rewrite *self, const Node *definition, const char *text);
/* Whether the text allows for that. */
bool can_write_guard(const Rewrite *self);
/* For the guard's own names, where it stands. */
Spelling guard_spelling(Rewrite *self);

#define FORMAT_ARGUMENTS(arena, format, into)                                                      \
    do {                                                                                           \
        va_list arguments_;                                                                        \
        va_start(arguments_, format);                                                              \
        (into) = text_vformat((arena), (format), arguments_);                                      \
        va_end(arguments_);                                                                        \
    } while (0)

#endif
