/* Writes a nest out as whole-array code. */
#ifndef NUMLIFT_RECIPES_LOOPS_EMIT_PRINT_H
#define NUMLIFT_RECIPES_LOOPS_EMIT_PRINT_H

#include "recipes/loops/ir/nest.h"

enum { LINE_WIDTH = 100 };

/* The axes of an array, each as a single bit, from first to last. */
typedef struct {
    int count;
    Axes axes[MAX_AXES];
} Layout;

typedef struct {
    const char *text;
    Precedence binds;
} PrintedExpression;

typedef struct {
    Nest *nest;
    Rewrite *rewrite;
    Arena *arena;
    Layout order;          /* that every temporary has its axes in */
    bool is_spaced;        /* the author writes `i + 1`, and not `i+1` */
    bool is_on_entry;      /* for a guard, before any variable is set */
    const Node *own_value; /* the part of the source whose line breaks are kept */
    const Node *statement;
} Printer;

/* layout.c */

Printer printer_for(Nest *nest, Rewrite *rewrite);
void choose_order(Printer *self);
Layout layout_within(Layout whole, Axes axes);
/* The order that the value's axes come in by themselves. */
Layout natural_layout(const Printer *self, const Expr *value);
/* -1 if it is absent. */
int place_in_layout(Layout layout, Axes axis);
/* Transposes an array and gives it new axes, so that it broadcasts in the wanted layout. */
PrintedExpression fit(Printer *self, PrintedExpression array, const Expr *value, Layout has,
                      Layout wanted);

/* access.c */

const char *print_linear(Printer *self, Linear form);
const char *index_name(Printer *self, Loop *loop);
/* `np.arange(1, n)` */
const char *print_indices(Printer *self, const Loop *loop);
const char *temp_name(Printer *self, Temp *temp);
/* With `is_target`, never the bare name. */
PrintedExpression print_access(Printer *self, const Expr *access, Layout wanted, bool is_target);
PrintedExpression print_part(Printer *self, const Expr *part);

/* expression.c */

const char *at_least(Printer *self, PrintedExpression phrase, Precedence needed);
PrintedExpression print_expression(Printer *self, const Expr *value, Layout layout);
/* The source of `value` with each of its slots printed anew. */
const char *splice_operands(Printer *self, const Expr *value, Span span, Layout layout);

/* wrap.c */

/* `head value`, broken into lines if it is too long for one and has somewhere to break. */
const char *wrap_statement(Arena *arena, const char *indent, const char *step, const char *newline,
                           const char *head, const char *value);
/* Text on one line, without its comments. */
const char *unbroken(Arena *arena, const char *text);

#endif
