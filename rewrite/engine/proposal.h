/* A proposed rewrite from the engine's side, and the history of the text that it applies to. */
#ifndef NUMLIFT_ENGINE_PROPOSAL_H
#define NUMLIFT_ENGINE_PROPOSAL_H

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
    StringList host_names; /* that its edits import one by one */
    const char *imported;  /* the name under which one of its edits imports NumPy */
    /* Set by weigh(). */
    Evidence evidence;
    bool is_no_site;
    StringList assumptions; /* the observed conditions that a reader needs to know */
    WatchList watches;      /* what a RUN has yet to be asked */
};

void add_condition(Rewrite *self, Condition condition);
/* Turns the questions into conditions, and sums the evidence up. */
void weigh(Rewrite *self);
/* Adds the comment that states what was only observed. */
void note_assumptions(Rewrite *self);

#define FORMAT_ARGUMENTS(arena, format, into)                                                      \
    do {                                                                                           \
        va_list arguments_;                                                                        \
        va_start(arguments_, format);                                                              \
        (into) = text_vformat((arena), (format), arguments_);                                      \
        va_end(arguments_);                                                                        \
    } while (0)

#endif
