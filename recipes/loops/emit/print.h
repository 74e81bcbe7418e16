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
const char *input_text(Printer *self, const Input *input);
const char *index_name(Printer *self, Loop *loop);
const char *print_step(Printer *self, const Loop *loop, Precedence needed);
/* `max(0, -k)`: see Loop.ends. */
const char *print_end(Printer *self, const Loop *loop, int which);
/* `np.arange(1, n)` */
const char *print_indices(Printer *self, const Loop *loop);
const char *temp_name(Printer *self, Temp *temp);
/* With `stores`, never the bare name. */
PrintedExpression print_access(Printer *self, const Expr *access, Layout wanted, bool stores);
PrintedExpression print_part(Printer *self, const Expr *part);

/* expression.c */

const char *at_least(Printer *self, PrintedExpression phrase, Precedence needed);
PrintedExpression atom(const char *text);
PrintedExpression print_numpy(Printer *self, const char *name, const char *arguments);
/* Refuses the nest if the file hides it. */
const char *print_builtin(Printer *self, const char *name);
const char *kid_text(Printer *self, const Expr *value, size_t place, Layout layout,
                     Precedence needed);
const char *all_kids(Printer *self, const Expr *value, Layout layout);
/* `, axis=1`, or nothing for all of them. */
const char *axis_argument(Printer *self, Layout layout, Axes over);
const char *trip_count(Printer *self, const Loop *loop);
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
