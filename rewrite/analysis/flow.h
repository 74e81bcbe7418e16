/* The control flow of one frame, a step for each simple statement or header, and the classic
 * questions about it: which bindings reach a place, and which variables are still needed there. */
#ifndef NUMLIFT_ANALYSIS_FLOW_H
#define NUMLIFT_ANALYSIS_FLOW_H

#include "rewrite/analysis/module.h"

typedef struct Step Step;
typedef Vec(Step *) StepList;

/* Node.step is the step that evaluates an expression, or the first step of a statement. */
struct Step {
    uint32_t id;
    Scope *frame;
    Node *owner;       /* the statement or clause that it is part of; NULL for entry and exit */
    NodeList parts;    /* what it evaluates or binds; none for a mere junction */
    NodeList bindings; /* the names that it binds */
    StepList next, previous;
    /* On a loop's first step, which runs once: where each pass starts, and where all exits meet. */
    Step *head, *after;
    uint32_t for_number; /* likewise: how many `for` loops of the frame start before it */
    bool opens_cell; /* a junction before a notebook's cell, which any other may have run before */
};

typedef struct Flow {
    StepList steps; /* in source order */
    Step *entry, *exit;
    uint32_t for_count, for_depth; /* of its `for` loops: how many, and the deepest nesting */
    struct Reach *last_reach;      /* for paths.c, by variable */
    bool *marks;                   /* for paths.c, by step; all false between searches */
    Step **trail;                  /* for paths.c */
    NodeList **reaching;           /* cached for names, by node */
} Flow;

/* Node.step is set only once this has been called for the node's frame. */
Flow *flow_of(Scope *frame);
Step *step_of(const Node *node);

/* The bindings that may hold just before `step`. Where there are very many, it gives all. */
NodeList bindings_before(const Step *step, const Symbol *symbol);
/* The same for a name where it is read. */
NodeList bindings_of(const Node *name);
/* The reads that a binding may reach. */
NodeList reads_of(const Node *binding);
/* Whether the variable has a value on every path to `step`. */
bool is_bound_before(const Step *step, const Symbol *symbol);

/* Whether the value that the variable has there may still be read, by this frame or any other. */
bool is_live_before(const Step *step, Symbol *symbol);
bool is_live_after(const Step *step, Symbol *symbol);

/* The steps that may run after `from` and before `to`, without passing `from` again. */
StepList steps_between(const Step *from, const Step *to);
/* The steps that a loop repeats. */
StepList steps_of_loop(const Node *loop);
/* From 1, among the `for` loops of its frame. */
uint32_t for_depth_of(const Node *loop);
bool step_is_in_loop(const Step *step, const Node *loop);

/* A `break`, `continue` or `return` under `root` that leaves or restarts `loop`; else NULL. */
Node *jump_in(const Node *root, const Node *loop);
/* Whether a pass of `loop` that starts always gets as far as its own statement `statement`. */
bool runs_on_every_pass(const Node *statement, const Node *loop);
/* The `try` or `with` of the same function that could carry on after the node raises, or NULL. */
Node *handler_around(const Node *node);

#endif
