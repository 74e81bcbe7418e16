/* The elements of an array that a run saved: in C order and native byte order, mapped from its
 * file. */
#ifndef NUMLIFT_VERIFY_JUDGE_STORED_ARRAY_H
#define NUMLIFT_VERIFY_JUDGE_STORED_ARRAY_H

#include "kernels/compare.h"
#include "verify/judge/tolerance.h"

typedef struct {
    const Leaf *leaf;
    const char *data; /* NULL if there was no room to store it */
    size_t count, item_size;
    /* An element is `parts` of a type that the kernels have: a string is so many bytes. */
    ElementType type;
    size_t parts;
    bool is_numeric, is_float, is_complex;
    void *mapped;
    size_t mapped_size;
} StoredArray;

/* `stores` are the folders that may hold it. A scalar has one element, to be read as a number. */
StoredArray stored_open(StringList stores, const Leaf *leaf);
void stored_close(StoredArray *self);
/* Lets go of the memory behind what has been read, so that the array may be larger than that. */
void stored_release(const StoredArray *self);

/* For a numeric one. Long doubles and integers beyond 2^53 are rounded. */
double complex stored_number(const StoredArray *self, size_t place);
/* The magnitudes of a few thousand elements, evenly spread. */
DoubleList stored_sample(Arena *arena, const StoredArray *self);
/* As NumPy would print it. */
const char *stored_text(Arena *arena, const StoredArray *self, size_t place);
/* The index along each axis. */
IntegerList stored_index(Arena *arena, const StoredArray *self, size_t place);
/* "[3, 4]" */
const char *stored_position(Arena *arena, const StoredArray *self, size_t place);

#endif
