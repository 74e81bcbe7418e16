/* What a run saves for comparison, as the probe's values.py writes it. A value is flattened to
 * leaves, by path: `[0].u`. */
#ifndef NUMLIFT_VERIFY_JUDGE_VALUES_H
#define NUMLIFT_VERIFY_JUDGE_VALUES_H

#include "base/map.h"
#include "verify/messages.h"

typedef enum {
    LEAF_SCALAR, /* a Python number, a NumPy scalar or a 0-d array */
    LEAF_ARRAY,
    LEAF_TEXT,
    LEAF_FORM,   /* either equal or not: a container's type and length, None, a set */
    LEAF_OPAQUE, /* an object that the probe does not look into */
} LeafKind;

typedef struct {
    LeafKind kind;
    const char *path;
    /* A scalar as Python prints it, a string, a form's description or an object's type. */
    const char *text;
    const char *dtype;  /* of a scalar or an array */
    const char *digest; /* of a form; or an array's file, in a store or by its absolute path */

    const char *number; /* what kind a scalar is: "bool", "int", "float" or "complex" */
    double real, imaginary;

    IntegerList shape;
    int64_t offset;
    IntegerList strides;   /* none for C order */
    Bytes bytes;           /* of an array that is too small for a file */
    const char *listed_as; /* for a long list of numbers, the dtype of its items */
    bool telling;          /* is not empty, and NaN or infinity has not taken it over */
    bool finite;
} Leaf;

typedef struct {
    Vec(Leaf) list;
    Map by_path; /* empty for a short list */
} Leaves;

/* In the order in which a difference is best explained. */
typedef enum {
    RECORD_INNER,
    RECORD_CALL,
    RECORD_FIGURE,
    RECORD_TEST,
    RECORD_RESULT,
    RECORD_SHOWN,
    RECORD_LOCAL,
    RECORD_GLOBAL,
    RECORD_COUNT,
    RECORD_PRINTED,
    RECORD_REPLAY, /* see replays.h */
    RECORD_STEP,   /* see verify/steps.h */
    RECORD_KINDS,
} RecordKind;

typedef struct {
    const char *path;
    int line;
} Caller;

typedef struct {
    RecordKind kind;
    const char *key;   /* the same for its counterpart in another run */
    const char *owner; /* the function, or the file of a global */
    const char *process;
    const char *occasion; /* tells it from the owner's others: the test, and the call's number */
    const char *name;     /* the variable */
    const char *context;  /* for messages: "after call 3 of solve()" */
    const char *place;    /* "sim.py:12" */
    Leaves leaves;
    bool is_early; /* a global string that was final before any changed line ran in its process */
    Vec(Caller) callers; /* the module-level lines on the stack */
    bool cut_short;
    const char
        *callback_inputs; /* for a call made by a library, stands for its numeric arguments */
} Record;

Leaves leaves_read(Arena *arena, const json_t *list);
/* NULL if it is none. */
Record *record_read(Arena *arena, const json_t *object);
const char *record_kind_name(RecordKind kind);

/* NULL if there is none. The path "" is that of the value itself. */
const Leaf *leaves_find(const Leaves *self, const char *path);
bool leaves_equal(const Leaves *a, const Leaves *b);
bool leaf_equal(const Leaf *a, const Leaf *b);

/* What the user calls that part of a variable. */
const char *leaf_name(Arena *arena, const Leaf *self, const char *variable);
const char *leaf_describe(Arena *arena, const Leaf *self);
/* "(3, 4)" */
const char *leaf_shape(Arena *arena, const Leaf *self);
size_t leaf_size(const Leaf *self);
/* Whether its being the same on both sides says anything. */
bool leaf_is_telling(const Leaf *self);
bool leaf_has_floats(const Leaf *self);

#endif
