/* Conditions that a program can test for itself. A guard is a list of them. */
#ifndef NUMLIFT_CONDITIONS_TERM_H
#define NUMLIFT_CONDITIONS_TERM_H

#include "rewrite/analysis/guard_text.h"
#include "rewrite/library/dtype.h"

/* In the order in which they are tested: each may rely on those before it, and none raises. */
typedef enum {
    TERM_STORED,     /* `other` is an attribute of `subject` that runs no code when it is read */
    TERM_ITEM,       /* `subject` is a list, tuple or dict with the index `other` */
    TERM_ARRAY,      /* a plain array with axes: `rank` of them unless 0, and `dtypes` if single */
    TERM_NUMBER,     /* of one of the classes of `dtypes` in analysis/refinement.h */
    TERM_TYPE,       /* exactly the type `other` */
    TERM_DEFINED,    /* `subject` is still the file's function with the name `other` */
    TERM_RECORDS,    /* a list of objects with the methods and fields that `other` lists */
    TERM_VECTORS,    /* of which these fields hold vectors, each with memory of its own */
    TERM_LENIENT,    /* NumPy is not set to raise on floating-point errors */
    TERM_NUMPY_2,    /* scalars promote as they do from NumPy 2 on */
    TERM_LENGTH,     /* the array is longer than `other` */
    TERM_SAME_SHAPE, /* as `other` */
    TERM_C_ORDER,
    TERM_COMPARE,  /* integers: `subject op other` */
    TERM_WRITABLE, /* and apart from `other`, if that is given */
    TERM_DOMAIN,   /* `subject` is a whole test, on the data */
} TermKind;

typedef struct {
    TermKind kind;
    const char *subject, *other; /* Python */
    Operator op;
    int rank;
    Dtypes dtypes;
    /* Terms are tested stage by stage. A name that may be undefined is not touched before the
     * original is known to reach it. */
    enum { STAGE_HEADER = -2, STAGE_ENTERED, STAGE_BODY } stage;
} Term;

typedef Vec(Term) TermList;

/* Each is listed once. */
void terms_add(Arena *arena, TermList *self, Term term);

/* How the file spells what a guard needs. Each may add an import or a definition. */
typedef struct {
    Arena *arena;
    void *data;
    const char *(*helper)(void *data, GuardHelper helper);
    const char *(*numpy)(void *data, const char *name);
    /* NULL if the file hides it. */
    const char *(*builtin)(void *data, const char *name);
} Spelling;

/* The operands of the guard's `and`. Returns false if a builtin that they need is hidden. */
bool terms_print(TermList terms, const Spelling *spelling, StringList *out);

#endif
