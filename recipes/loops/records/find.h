/* Records are the objects in a list, of which a loop only uses the fields. This is what the
 * source alone shows of them. */
#ifndef NUMLIFT_RECIPES_LOOPS_RECORDS_FIND_H
#define NUMLIFT_RECIPES_LOOPS_RECORDS_FIND_H

#include "recipes/loops/ir/header.h"

/* The list whose items' fields the loop computes with, or NULL. */
const Node *records_in(const Node *loop);
/* The file's one method with the attribute's name, or NULL. */
const Node *sole_method(const Node *attribute);
/* Whether the field is likely to hold a vector, and not a number. */
bool looks_like_vector(const Node *attribute);
/* Likewise one of NumPy's numbers, and not one of Python's. */
bool looks_like_element(const Node *attribute);

/* What a field was made from: an array, or one column of a table. */
typedef struct {
    const char *field;
    const Node *array;
    int column, columns; /* there are none in an array with one axis */
} FieldSource;

/* Records that need never be made, since the loop and some readers of one field are all that sees
 * them. */
typedef struct Making {
    const Node *definition; /* `beads = [Bead(x, v) for x, v in start]` */
    const Node *class;
    Header header;
    Vec(FieldSource) sources;
    NodeList readers; /* `np.array([bead.x for bead in beads])` */
} Making;

/* NULL if they are not of that kind. */
const Making *making_of(const Node *loop, const Node *list);
const FieldSource *source_of_field(const Making *self, const char *field);
const char *field_read_by(const Node *reader);

#endif
