/* The fields of the objects in a list, as arrays: one column for each, gathered before the nest and
 * written back after it. A time loop around the records stays, between the two.
 *
 *     for _ in range(steps):               beads_x = np.array([bead.x for bead in beads])
 *         for bead in beads:         ->    beads_v = np.array([bead.v for bead in beads])
 *             bead.x += dt * bead.v        for _ in range(steps):
 *                                              beads_x += dt * beads_v
 *                                          for bead, x in zip(beads, beads_x):
 *                                              bead.x = x
 *
 * Where nothing else would see the objects, they are not made at all: see Making. */
#ifndef NUMLIFT_RECIPES_LOOPS_RECORDS_RECORDS_H
#define NUMLIFT_RECIPES_LOOPS_RECORDS_RECORDS_H

#include "recipes/loops/idioms/idiom.h"
#include "recipes/loops/records/find.h"

/* lower.c */

bool is_list_of_records(Lowering *self, const Node *node);
Linear count_of_records(Nest *nest);
/* What `name` stands for on each pass of the loop with that index. */
Expr *record_at(Lowering *self, const Node *name, Expr *index);
/* Whether it is a variable that stands for one, or an item of their list. */
bool is_record(Lowering *self, const Node *node);
Expr *lower_record(Lowering *self, const Node *node);
/* `item = items[i]`, if the assignment is that. */
bool name_record(Lowering *self, const Node *name, const Node *value);
/* A field, their number, or whether two are the same one. NULL for anything else. */
Expr *lower_about_records(Lowering *self, const Node *node);
/* The method that a call on a record runs, and else helper_called(). */
const Node *function_called(Lowering *self, const Node *call);
bool is_field(Lowering *self, const Node *node);

/* check.c */

/* What each element of a column was. */
Type type_of_field(const Nest *nest, const Input *field);
void check_records(Nest *self);
void require_records(Nest *self, Rewrite *rewrite);

/* print.c */

/* A column as a guard would gather it. */
const char *print_gather(Printer *printer, const Input *field);
/* These name the columns, and give the lines that go before the nest and after it. */
StringList print_columns(Printer *printer);
StringList print_write_back(Printer *printer, const char *step);
/* The edits elsewhere, for records that are no longer made. */
void replace_making(Nest *self, Rewrite *rewrite);

#endif
