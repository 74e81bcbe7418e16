/* NumPy 2's promotion rules, applied to the old code and the new side by side. */
#ifndef NUMLIFT_RECIPES_LOOPS_IR_TYPES_H
#define NUMLIFT_RECIPES_LOOPS_IR_TYPES_H

#include "recipes/loops/ir/nest.h"
#include "rewrite/analysis/intervals.h"

enum {
    MAX_PAIRS = 24,
    /* What a guard keeps integers within, where they could otherwise outgrow an int64. */
    LARGE_COUNT = 1 << 30,
    WEAK = DT_WEAK_INT | DT_WEAK_FLOAT | DT_WEAK_COMPLEX,
    WIDE = DT_INT64 | DT_UINT64 | DT_FLOAT64 | DT_COMPLEX128 | DT_WEAK_INT | DT_WEAK_FLOAT |
           DT_WEAK_COMPLEX,
};

/* No process can address more elements than this. */
#define MOST_ELEMENTS 0x1p48

/* One of Python's bools was a DT_WEAK_INT, which is how it adds, and is now a DT_BOOL. */
typedef struct {
    Dtypes was, now;
} DtypePair;

typedef struct {
    int count;
    DtypePair items[MAX_PAIRS];
    double size;         /* a bound on it where it was one of Python's integers */
    Interval range;      /* of what it was, on the passes that computed it */
    bool is_small;       /* fits any integer dtype */
    bool is_vague;       /* some of the pairs may never occur */
    bool may_be_complex; /* Python's (-1) ** 0.5 was, where NumPy's is a NaN */
    bool may_wrap;       /* a sum of NumPy's integers */
    bool is_unknown;
    bool is_wrong; /* the operation that made it may give another result now */
} Type;

typedef struct {
    const Api *row;
    bool is_fold;     /* the original had only the terms */
    bool keeps_dtype; /* as dot does, where sum widens */
    bool to_python;
    bool is_shared; /* is written as it was */
    double passes;
} Reduction;

void type_add(Type *self, Dtypes was, Dtypes now);
Type type_single(Dtypes was, Dtypes now);
Type type_union(Type a, Type b);
/* These ask about what it is now. */
bool type_may_be(Type self, Dtypes dtypes);
bool type_was(Type self, Dtypes dtypes); /* in some case */
bool type_is_within(Type self, Dtypes dtypes);
bool type_is_exactly(Type value, Type target);

Type type_of_operation(Operator op, Type left, Type right);
Type type_of_sign(Type operand);
Type type_of_truth(Type left, Type right);
/* np.where() for a branch. `filler` is the dtype of a side whose own value does not matter. */
Type type_of_selection(Type first, Type second, Dtypes filler);
Type type_of_function(FunctionKind kind, const Type *arguments, size_t count, bool on_arrays);
Type type_of_reduction(Reduction reduction, Type term);

bool type_can_be_stored(Type value, Type target, bool in_place);
/* Whether a Python number is still one, and a NumPy scalar still that. */
bool type_keeps_its_kind(Type self);

#endif
