/* An idiom is a whole-array form that no single operation of the loop has. Its file says how to
 * recognise it, and what the passes and the printer need to know of an E_IDIOM. */
#ifndef NUMLIFT_RECIPES_LOOPS_IDIOMS_IDIOM_H
#define NUMLIFT_RECIPES_LOOPS_IDIOMS_IDIOM_H

#include "recipes/loops/emit/print.h"
#include "recipes/loops/ir/lower.h"
#include "recipes/loops/ir/types.h"
#include "recipes/loops/passes/rows.h"

#include <stdlib.h>

enum { MAX_OPERANDS = 8 };

struct Idiom {
    /* Without these, its type or its text is that of its last operand. */
    Type (*type)(const Expr *self, const Type *operands);
    PrintedExpression (*print)(Printer *printer, const Expr *self, Layout wanted);
    /* With none, its operands broadcast. */
    Extents (*extents)(RowWalk *walk, const Expr *self, const Extents *operands);
    bool is_unrepeatable; /* so that no guard may compute it */
    bool is_view;         /* of its first operand */
};

/* idiom.c */

Expr *idiom_new(Lowering *self, const Idiom *idiom);
/* The value, which made the loop raise unless it is within `domain`. */
Expr *kept_within(Lowering *self, Expr *value, Interval domain);
extern const Idiom WITHIN;
/* With each of those loops' axes at its full length. */
Expr *repeated(Lowering *self, Expr *value, Axes loops);
/* Whether the loops around are all vector loops that count up, and the statement is lowered once.
 */
bool runs_in_order(const Lowering *self);
/* The present branches as an array of truth values, with an axis for each loop. */
Expr *mask_of_branches(Lowering *self);
/* For a view of the array, which `node` is the source of. False if the array may be changed. */
bool note_view(Lowering *self, const Node *node, Expr *array);
/* Whether the target has NumPy's function. */
bool target_has(const Nest *nest, const char *name);
/* For what a port would mend, in a file that has been ported already. */
void require_numpy_itself(Lowering *self, const char *needed);
/* The vector loop whose index is in the form, if there is just one. */
Loop *swept_by(const Nest *nest, Linear form);
Expr *position_at(Nest *nest, Linear form);
/* Lowers the node only to look at it. NULL if that is refused. */
Expr *lower_on_trial(Lowering *self, const Node *node, Expr *(*lower)(Lowering *, const Node *));
/* The axes of the loops, outer ones first, and then the inner ones. */
Layout in_pass_order(Axes axes);
/* The same with the loops in the printer's order. */
Layout loops_first(const Printer *printer, Axes axes);

/* best.c */

/* Whether the statement keeps the best pass so far, in which case it is lowered. */
bool lower_search(Lowering *self, const Node *statement);

/* blocks.c */

/* The lines that open the loop over blocks, and the root loop's range within it. */
typedef struct {
    const char *size, *header, *end;
    Linear start, stop;
} Block;

bool is_in_blocks(const Nest *nest, const Loop *loop);
/* Whether it is a table, of which only a block is made at a time. */
bool spans_blocks(const Nest *nest, const Expr *value);
/* For a value that is larger than any array. Makes the blocks small enough for it, if it can. */
bool fits_in_blocks(Nest *self, const Statement *statement, const Expr *value);
void check_blocks(Nest *self);
void require_short_rows(Nest *self, Rewrite *rewrite);
Block print_blocks(Printer *printer);

/* bounding.c */

/* Sums and comparisons of names, sizes and integers. */
bool is_about_positions(const Node *node);
/* Takes the passes that the `if` turns away out of the ranges of the loops around it. */
void narrow_loops(Lowering *self, const Node *statement, bool goes_on_if);
/* Makes a subscript harmless on the passes that a test kept from reading it. */
void make_harmless(Lowering *self, Expr *access, Subscript *subscript);

/* collect.c */

/* `items.append`, if the statement is a call of it; else NULL. */
const Node *appended_to(const Node *statement);
Statement *lower_append(Lowering *self, const Node *method, Expr *value);
Statement *collect(Lowering *self, Expr *value, Reading reading, const Node *culprit);
/* What the code around a list makes of it. */
Reading reading_by(const Node *list);
/* The same for all that reads a variable, other than in `filler`, which may be NULL. */
Reading reading_of_variable(const Node *binding, const Node *filler);
bool collects_the_same(const Statement *statement, Type value);
void require_lists(Nest *self, Rewrite *rewrite);
/* With `is_iterated`, nothing keeps hold of the result. */
const char *print_items(Printer *printer, const Statement *statement, bool is_iterated);
const char *print_append(Printer *printer, const Statement *statement, const char **head);

/* comprehension.c */

bool is_list_display(const Node *comprehension);
/* The one in the statement that may have an array form, or NULL. */
const Node *comprehension_in(const Node *statement);
void lower_comprehension(Lowering *self);
const char *print_comprehension(Printer *printer, const Statement *statement, const char **head);

/* counter.c */

void open_counters(Lowering *self, const Node *loop);
/* Whether the statement steps one of those, which it then does. */
bool step_counter(Lowering *self, const Node *statement);

/* display.c */

/* How many items it has, if it is a list or tuple that shows that; else 0. */
uint32_t display_length(Lowering *self, const Node *node);
/* Such a one, as an E_TUPLE. */
Expr *lower_display(Lowering *self, const Node *node);
/* The value as it is now, for use at any later point of the pass. */
Expr *held(Lowering *self, Expr *value, const char *wish);
/* These return whether the value, or what the loop runs over, is a display. */
bool name_display(Lowering *self, const Node *name, const Node *value);
bool unroll(Lowering *self, const Node *loop);
Expr *item_of_display(Lowering *self, const Node *node);
/* Any expression, where NumPy makes an array of it. */
Expr *lower_as_array(Lowering *self, const Node *node);
/* Python's sum, max or min of a display. */
Expr *fold_display(Lowering *self, const Node *call);

/* draw.c */

bool is_known_draw(const Node *call);
bool is_drawn_one_by_one(const Node *node);
Expr *lower_draw(Lowering *self, const Node *call);
/* Once the nest is lowered, draws at its start all that it will use. */
void finish_draws(Lowering *self);
void require_streams(Nest *self, Rewrite *rewrite);

/* field.c */

/* In a method: what the loop calls the attribute's object, if that is another name; else NULL. */
const Node *renamed_object(Lowering *self, const Node *attribute);
Expr *lower_field(Lowering *self, const Node *attribute);

Expr *lower_imported_number(Lowering *self, const Node *name);

/* intervals.c */

/* `a[first[i]:last[i]] = value`, if the statement is one. */
bool lower_intervals(Lowering *self, const Node *statement);

/* matrix.c */

/* inv() and solve(), which raise for a singular matrix. */
extern const Idiom INVERSION;
Expr *determinant_of(Nest *nest, Expr *matrix);
Expr *matrix_product(Lowering *self, Expr *left, Expr *right);
/* NULL for a function that is not one of matrices or vectors. */
Expr *lower_matrix_call(Lowering *self, const Node *call);
Expr *transposed(Lowering *self, Expr *matrix);
Expr *lower_transposed(Lowering *self, const Node *node, const Node *operand);

/* memo.c */

/* The `key in table` of a function that only remembers what it computes; else NULL. */
const Node *memo_test_of(const Node *function);
/* Likewise the function that the call runs, if a decorator does the remembering. */
const Node *cached_function(const Node *call);

/* scatter.c */

bool is_scatter(Lowering *self, const Node *statement);
void lower_scatter(Lowering *self, const Node *statement);
const char *print_scatter(Printer *printer, const Statement *statement, const char **head);

/* section.c */

Expr *section_of(Lowering *self, Expr *array, const Node *node);
Expr *copy_of(Lowering *self, Expr *array);

/* special.c */

/* A call of a library function that takes arrays as it stands; NULL for any other. */
Expr *lower_special(Lowering *self, const Node *call);

/* summation.c */

bool is_summation(const Node *call);
Expr *lower_summation(Lowering *self, const Node *call);

/* wavefront.c */

/* The loop that is all of the root's body, if both are over ranges; else NULL. */
const Node *inner_loop_of_table(const Node *root);
void check_wavefront(Nest *self);
/* The header of the loop over them, and the lines that set the indices. */
StringList print_diagonals(Printer *printer);

/* window.c */

/* The access has slices that differ between passes. */
Expr *as_windows(Lowering *self, Expr *access);
bool is_windows(const Expr *value);

#endif
