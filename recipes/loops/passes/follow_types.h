/* Follows the type of every value in a nest, as it was and as it is now, for one set of inputs. */
#ifndef NUMLIFT_RECIPES_LOOPS_PASSES_FOLLOW_TYPES_H
#define NUMLIFT_RECIPES_LOOPS_PASSES_FOLLOW_TYPES_H

#include "recipes/loops/ir/types.h"

/* The ranges of what the nest takes from outside. */
typedef struct {
    Nest *nest;
    const OperandValues *inputs;
    bool is_capped; /* counts are taken to stay within LARGE_COUNT */
} Ranges;

Interval input_range(const Ranges *self, const Input *input);
Interval index_range(const Ranges *self, const Loop *loop);
Interval linear_range(const Ranges *self, Linear form);
/* Adds the terms that make `is_capped` true. */
Truth cap_counts(const Ranges *self);
/* Narrows the range of an operand by the tests on the way to it. */
Interval range_on_path(const Expr *operand, Interval range, const Path *path);
/* Of an operation on operands of the given types, whose result has the given dtypes. */
Interval range_of_operation(const Expr *value, const Type *operands, Type result);

typedef struct {
    const Ranges *ranges;
    const Statement *statement;
    const Expr *value;          /* the operation; NULL for the statement's store */
    const Subscript *subscript; /* of an access: the computed one, which is the operand */
    Type operands[3], result;
} TypedOperation;

typedef struct {
    void (*see)(void *data, const TypedOperation *operation);
    void *data;
} Observer;

/* Whether no dtype changes. If so the observer, which may be NULL, has seen every operation. */
Truth follow_types(Nest *nest, const OperandValues *inputs, const Observer *observer);
/* For a predicate that calls that. */
Predicate about_types(Nest *nest, Truth (*test)(const OperandValues *), const void *data);

#endif
