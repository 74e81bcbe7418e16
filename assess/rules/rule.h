/* What a rule works with. Its text and its check stand together; registry.c lists the rules. */
#ifndef NUMLIFT_ASSESS_RULE_H
#define NUMLIFT_ASSESS_RULE_H

#include "assess/finding.h"
#include "assess/rules/heat.h"
#include "rewrite/edit/layout.h"
#include "rewrite/engine/suppress.h"

typedef struct Rule Rule;

/* One look at one file. */
typedef struct {
    Arena *arena;
    Module *module;
    const AssessOptions *options;
    const Suppressions *suppressions;
    const Rule *rule; /* the one that is being asked */
    FindingList findings;
    Map firsts; /* for first_of */
} Assessor;

/* For Rule.kinds. */
#define ON(kind) (1ULL << (kind))

struct Rule {
    RuleInfo info;
    uint64_t kinds;
    /* Called for each node of those kinds, in source order. */
    void (*visit)(Assessor *self, const Node *node);
    bool sees_compiled; /* also within functions that Numba or the like compiles */
};

const Rule *rule_at(size_t index);

/* The loop that takes arrays apart and runs the node, itself or by a call; else the node. */
const Node *cause_of(const Node *node);
/* Adds a finding, which the rule may adjust until it adds another. */
Finding *report(Assessor *self, const Node *node, const char *format, ...) PRINTF_LIKE(3);
/* The first node that the present rule has given with this key, which may be this one. */
const Node *first_of(Assessor *self, const Node *node, const char *format, ...) PRINTF_LIKE(3);
/* "on every pass", or "on every call from the loop on line 9". */
const char *how_often(const Node *node);
/* "line 9", and for a node in another file than `here`, "main.py:9". */
const char *place_text(const Node *node, const Node *here);

/* Fills in Finding.fix from what the recipes propose there, and adds their watches. */
void find_fixes(Assessor *assessor, WatchList *watches);

#endif
