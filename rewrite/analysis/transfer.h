/* What running one step does to the groups, and what it writes. Shared by the flow-sensitive
 * analysis (sharing.c) and by function summaries (summary.c). */
#ifndef NUMLIFT_ANALYSIS_TRANSFER_H
#define NUMLIFT_ANALYSIS_TRANSFER_H

#include "rewrite/analysis/groups.h"
#include "rewrite/analysis/sharing.h"

enum { MAX_ITEMS = 8 };

/* Each caller takes on a function's premises. With more, it is taken for unknown code. */
enum { MAX_PREMISES = 64 };

/* Loops beyond these share a slot for each depth, which only makes summaries more cautious. */
enum { OWN_LOOP_SLOTS = 100 };

/* After the variables come: scratch for assignments, the result and its items, a slot that a
 * question can be put through, and one for what each `for` loop is iterating over. */
enum {
    SLOT_SCRATCH,
    SLOT_RESULT = SLOT_SCRATCH + MAX_ITEMS + 1,
    SLOT_ITEMS,
    SLOT_QUESTION = SLOT_ITEMS + MAX_ITEMS,
    SLOT_LOOPS,
};

typedef struct {
    Premise premise;
    Sources involved;
    Sources derived; /* those of them that the statement binds */
} Reliance;

/* A function's effect on its callers' groups, whatever the order of its statements. */
typedef struct Summary {
    bool finished;
    Groups groups;
    bool *written; /* by slot */
    bool writes_outside;
    unsigned effects;
    int items; /* the length of the tuple that every `return` spells out; else 0 or less */
    Vec(Reliance) reliances;
    PremiseList passed_on; /* those about its arguments and its result */
} Summary;

typedef struct {
    Scope *frame;
    Groups groups;
    const Step *step;
    Summary *summary; /* set while it is being made: bindings then only add to the groups */
    bool asked;       /* SLOT_QUESTION is in use */
    bool hit;         /* something that may share with it was written */
    unsigned effects;
} Transfer;

/* Its `finished` is false during recursion. */
const Summary *summary_of(Scope *frame);
uint32_t extra_slot(const Scope *frame, uint32_t which);
uint32_t loop_slot(const Node *loop);
bool summary_keeps(const Summary *self, const Node *function, uint32_t parameter);
bool summary_writes(const Summary *self, const Node *function, uint32_t parameter);
bool summary_returns(const Summary *self, const Node *function, uint32_t parameter, int item);
bool summary_items_are_apart(const Summary *self, const Node *function, uint32_t count);

/* With its own copy of the groups just before the step. */
Transfer transfer_at(Arena *scratch, const Step *step);
/* Whether an expression's sources rest on a premise that the source does not settle. */
bool is_doubtful(const Transfer *self, Sources sources, const Node *expression);

/* Of a parameter, an outer variable or a field, which may be told apart from others. */
Sources sources_from(Scope *frame, const Node *origin);
bool sources_may_share(const Transfer *transfer, Sources a, Sources b);

void transfer_step(Transfer *self, const Step *step);
/* Makes a variable refer to something new. */
void transfer_renew(Transfer *self, const Symbol *symbol);

Sources transfer_expression(Transfer *self, const Node *node);
/* The same for one item of the tuple that a call returns. */
Sources transfer_item(Transfer *self, const Node *call, int item);
/* Of an item of `whole`, which has these sources. */
Sources element_sources(const Node *whole, Sources sources);
void transfer_bind(Transfer *self, const Node *target, Sources sources);
void transfer_write(Transfer *self, Sources sources);
void transfer_collect(Transfer *self, Sources holder, Sources held, const Node *cause);
void transfer_rely(Transfer *self, Premise premise, Sources involved);
/* That the parts of an operand whose types are unknown are numbers or plain arrays. */
void rely_on_operand(Transfer *self, const Node *operand, Sources involved);
void transfer_unknown_code(Transfer *self);

#endif
