/* The types of a kernel. Each says both what a value is to Python, which may be one of several
 * kinds of number, and how Numba holds it. */
#ifndef NUMLIFT_RECIPES_COMPILE_TYPES_H
#define NUMLIFT_RECIPES_COMPILE_TYPES_H

#include "rewrite/analysis/module.h"
#include "rewrite/library/dtype.h"

enum {
    DT_PYTHON_BOOL = DT_WEAK_COMPLEX << 1,
    DT_PYTHON = DT_PYTHON_BOOL | DT_WEAK_INT | DT_WEAK_FLOAT | DT_WEAK_COMPLEX,
    DT_TRUTH = DT_BOOL | DT_PYTHON_BOOL,
    DT_WHOLE = DT_INTEGER | DT_WEAK_INT,
    DT_FRACTIONAL = DT_FLOAT | DT_WEAK_FLOAT,
    DT_IMAGINARY = DT_COMPLEX | DT_WEAK_COMPLEX,
    /* Numba computes with these as with the wide ones, unless it is told otherwise. */
    DT_NARROW = (DT_INTEGER & ~DT_INT64) | DT_FLOAT32,
    DT_UNSUPPORTED = DT_FLOAT16 | DT_COMPLEX64 | DT_OTHER,
};

/* Bounds on Python's integers. Steps of up to 4 leave one of EXACT_SIZE or more as it is, since no
 * Python loop lives to take 2^50 of them. So a value is within twice its bound. */
#define SMALL_SIZE 0x1p31
#define LENGTH_SIZE 0x1p48
#define EXACT_SIZE 0x1p52 /* a float holds it */
#define SAFE_SIZE 0x1p62  /* an int64 does */
#define FULL_SIZE 0x1p63

typedef enum {
    T_NOTHING, /* no value is known to get there */
    T_NUMBER,
    T_ARRAY,
    T_TUPLE,
    T_LIST,
    T_TEXT,
    T_ITERATOR, /* of its one part */
    T_MEMBER,   /* an object from the list at `place`, held as its index */
    /* These are known while the kernel is written, and it does not hold them. */
    T_NONE,
    T_OBJECT,
    T_FUNCTION, /* its part, if it has one, is the receiver */
    T_STREAM,
    T_MIXED, /* values that no one variable of Numba's can hold, or one that it cannot at all */
} Form;

typedef struct List List;

typedef struct Type {
    Form form;
    Dtypes dtypes;
    double size; /* of Python's integers, if it may be one */
    int rank;
    bool is_strided;
    bool is_turned;   /* an array whose memory may not be in row order */
    bool is_boxed;    /* a number that is an array with no axes, which only arithmetic hides */
    bool is_fixed;    /* an array that may be a read-only view, which Numba does not know */
    bool is_matrix;   /* an np.matrix, which is held as a plain array */
    bool is_letter;   /* text of one character, which is held as its code */
    bool is_foreign;  /* an array that the function in hand did not make */
    uint64_t origins; /* a bit for each place whose arrays it may view or hold */
    const struct Type *parts;
    size_t count;
    List *list;
    struct Place *place; /* also of text that is just as it came in */
    const Node *function;
} Type;

/* The lists that may meet in one variable. Numba gives them all one type of item. */
struct List {
    List *parent;
    Type item;
    uint64_t origins; /* the places that hold one of them on entry */
    bool is_read, is_appended;
    bool is_changed; /* in some other way */
    bool is_tracked; /* see shadow.c */
    bool is_shared;  /* may be an item of another list, and have a second name or place there */
};

/* For the fixed point over what lists and cells hold. */
typedef struct {
    Arena *arena;
    bool has_grown;
} Lattice;

Type number_type(Dtypes dtypes, double size);
Type array_type(Dtypes dtype, int rank);
Type tuple_type(Arena *arena, const Type *parts, size_t count);
Type shape_type(Arena *arena, Type array);
Type iterator_type(Arena *arena, Type item);
Type list_type(List *list);
List *list_of(Type self);

bool is_changed_list(const List *list);
bool is_static_type(Type self);
bool is_number_of(Type self, Dtypes dtypes);
bool may_be_number_of(Type self, Dtypes dtypes);
/* Whether it has some part that Python may see as one of several kinds of number. */
bool is_ambiguous(Type self);
bool holds_form(Type self, Form form);
uint64_t origins_of(Type self);
Type as_foreign(Arena *arena, Type self);

/* The one dtype in which Numba holds numbers of these kinds. */
Dtypes storage_of(Dtypes dtypes);
/* Whether Numba holds each kind of number in it as it does `wanted`, even before they have met. */
bool is_always_stored_as(Type self, Type wanted);
bool is_stored_alike(Type a, Type b);
bool types_equal(Type a, Type b);
/* Without regard to what lists hold. */
bool can_join(Type a, Type b);
Type join_types(Lattice *lattice, Type a, Type b);
/* The same, with a growing bound moved on so that a fixed point comes soon. */
Type widen_type(Lattice *lattice, Type old, Type added);
void add_list_item(Lattice *lattice, List *list, Type item);
void raise_flag(Lattice *lattice, bool *flag);

/* For a message: "an array of float64 with 2 axes". */
const char *type_phrase(Arena *arena, Type self);

#endif
