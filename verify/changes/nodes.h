/* Questions about single nodes. Where the probe's syntax.py asks the same of CPython's tree, the
 * answers must agree. */
#ifndef NUMLIFT_VERIFY_CHANGES_NODES_H
#define NUMLIFT_VERIFY_CHANGES_NODES_H

#include "rewrite/analysis/module.h"
#include "rewrite/engine/engine.h"

/* Past any blanks, comments and continuation lines. */
const char *past_layout(const char *at);

/* Where CPython has it start: a definition's decorators are no part of it. */
uint32_t start_offset(const Node *node);
int start_line(const Node *node);
/* From there to its end. */
LineRange lines_of(const Node *node);
/* The name under which a run reports that it reached a statement or an expression. */
const char *mark_name(Arena *arena, const Node *node);

/* `c` for `a.b.c` and for `c`, as Python normalises it; else "". */
const char *last_name(const Node *node);
/* "Class.method", or "" for a module. */
const char *scope_name(const Scope *scope);
bool is_definition(const Node *node);
/* A block, or a clause that has one. */
bool holds_statements(const Node *node);
bool is_literal(const Node *node);
bool is_bytes(const Node *string);
/* Whether a statement does nothing when it is reached, like a docstring. */
bool is_inert(const Node *statement);
/* As `np.zeros(n)`. */
bool is_filler_call(const Node *node);
/* A name or attribute whose value is taken, if only to update it. */
bool is_loaded(const Node *node);

/* The part of an expression's node that can be left unevaluated when the whole is evaluated. */
bool is_deferred(const Node *node);
/* The innermost such part around a node, or else its statement: what must run for it to. */
const Node *place_of(const Node *node);

/* What a statement assigns, evaluates or returns; or NULL. */
Node *statement_value(const Node *statement);
/* What it writes to, as far as its text shows. */
NodeList statement_stores(const Node *statement);
/* `a.b` for `a.b[i][j]`. */
Node *whole_target(Node *target);
/* Whether it does arithmetic or selects, unlike a copy or a boundary value. */
bool statement_computes(const Node *statement);

StringList parameter_names(const Node *function);
/* The N_PARAMETER, or NULL. */
const Node *parameter_named(const Node *function, const char *name);

#endif
