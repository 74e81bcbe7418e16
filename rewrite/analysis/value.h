/* What is known of a value, whether inferred from the source or seen in a run. */
#ifndef NUMLIFT_ANALYSIS_VALUE_H
#define NUMLIFT_ANALYSIS_VALUE_H

#include "rewrite/analysis/observation.h"
#include "rewrite/analysis/shape.h"
#include "rewrite/library/dtype.h"
#include "rewrite/library/kinds.h"

typedef struct Value {
    unsigned kinds;
    Dtypes dtypes;      /* of a number or array; of the items of a range or of a nest of lists */
    Shape shape;        /* of a number or array; the nesting of a list or tuple */
    Dim number;         /* of an integer */
    Shape items;        /* of a tuple or list of integers */
    bool inert_is_none; /* and no text; the rest then describes it when it is not None */
    Truth writable;
    Truth row_order; /* traversing it in memory order is traversing it in index order */
    Truth contiguous;
    Atom memory; /* values with the same atom are certainly views of one array, or one object */
    const struct Node *class; /* of an instance of a final class: see call_graph.h */
    /* The items of a tuple, list or iterator, or NULL. With a count of 0, one stands for all. */
    const struct Value *parts;
    uint32_t part_count;
} Value;

Value value_of_kind(unsigned kinds);
Value value_unknown(void);
Value value_none(void);
bool value_is_none(Value self);
Value value_integer(Dim number);
/* A new C-contiguous array. */
Value value_array(Dtypes dtypes, Shape shape);
/* The result of a computation, which is a scalar if it has no axes. */
Value value_computed(Dtypes dtypes, Shape shape);
Value value_seen(Arena *arena, const Seen *seen);

/* A tuple, list or iterator. See Value.parts. */
Value value_holding(Arena *arena, unsigned kinds, const Value *parts, uint32_t count);
/* What stays true of it once others can reach it: a list may be changed. */
Value value_when_stored(Value self);
/* Any one of its items. */
Value value_any_part(Arena *arena, Value self);

Value value_join(Arena *arena, Value a, Value b);
bool value_identical(Value a, Value b);
/* Replaces each atom, and forgets those for which it gets 0. */
Value value_with_atoms(Arena *arena, Value self, AtomMap map, void *data);
/* Gives each unknown an atom derived from `seed`, or with a seed of 0 forgets every atom. */
Value value_rename(Arena *arena, Value self, Atom seed);

/* Whether it is one of `kinds`, and the same when that is certain. */
Truth value_is(Value self, unsigned kinds);
bool surely(Value self, unsigned kinds);
Truth value_has_dtype(Value self, Dtypes dtypes);
/* A Python or NumPy integer, which a bool is not. */
Truth value_is_integer(Value self);
/* A plain array with at least one axis. */
Truth value_is_array(Value self);
/* Plain arrays of one numeric dtype and one shape. */
Truth values_are_alike(Value a, Value b);

/* "a float32 array of shape (3, 4)", as far as it is known; NULL if not at all. */
const char *value_describe(Arena *arena, Value self);

#endif
