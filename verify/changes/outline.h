/* A Python file as a flat list of statements, each of which knows where it stands. */
#ifndef NUMLIFT_VERIFY_CHANGES_OUTLINE_H
#define NUMLIFT_VERIFY_CHANGES_OUTLINE_H

#include "verify/changes/nodes.h"

typedef struct Statement Statement;
typedef Vec(const Statement *) StatementList;

struct Statement {
    const Node *node;
    const Statement *parent; /* the compound statement or definition around it, or NULL */
    StatementList children;  /* those whose parent it is */
    NodeList parts;       /* its nodes, but for nested statements and the names that it imports */
    const char *form;     /* see canonical.h */
    const char *scope;    /* the qualified name of the function or class around it, or "" */
    const char *function; /* likewise, of the innermost function */
    const char *defined;  /* the qualified name that a `def` or `class` gives; else NULL */
    const char *nesting;  /* the kinds of block between it and its scope */
    LineRange lines;      /* its own, without those of the statements nested in it */
    bool is_compiled;     /* in a definition that the probe leaves alone for that reason */
};

/* Statements that do nothing are left out, unless one is all that a clause holds. */
typedef struct {
    StatementList all, top; /* as they are written */
    StatementList functions;
    Map defined; /* a qualified name to the last `def` or `class` that gives it */
} StatementOutline;

StatementOutline outline_statements(const Module *module);
/* NULL if the name is no function's. */
const Statement *outline_function(const StatementOutline *self, const char *name);

/* From place `start` to just before `end`. The items are borrowed. */
StatementList statements_between(StatementList statements, size_t start, size_t end);
/* These with all that is nested in them, without entering definitions. */
StatementList statements_within(Arena *arena, StatementList statements);
/* Its canonical form, with those of the statements in it. Definitions are left out, since their
 * bodies do not run where they stand. */
const char *statement_whole_form(const Statement *self);
/* Its canonical form, with the name of its scope. */
const char *statement_scoped_form(const Statement *self);

#endif
