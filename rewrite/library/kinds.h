/* The kinds of Python value that the library and the analysis tell apart. */
#ifndef NUMLIFT_LIBRARY_KINDS_H
#define NUMLIFT_LIBRARY_KINDS_H

/* A bit for each thing that a value may be. With none, no execution gets there. */
enum {
    K_ARRAY = 1 << 0, /* exactly numpy.ndarray */
    K_NUMPY_SCALAR = 1 << 1,
    K_BOOL = 1 << 2,
    K_INT = 1 << 3,
    K_FLOAT = 1 << 4,
    K_COMPLEX = 1 << 5,
    K_LIST = 1 << 6,
    K_TUPLE = 1 << 7,
    K_CONTAINER = 1 << 8, /* dicts, sets, iterators */
    K_RANGE = 1 << 9,
    K_GENERATOR = 1 << 10, /* numpy.random.Generator */
    K_INERT = 1 << 11,     /* text and None */
    K_OTHER = 1 << 12,     /* none of the above: a masked array, a function */
    K_UNKNOWN = 1 << 13,   /* anything at all */

    K_NUMBER = K_BOOL | K_INT | K_FLOAT | K_COMPLEX,
    K_SCALAR = K_NUMBER | K_NUMPY_SCALAR,
    K_NUMERIC = K_SCALAR | K_ARRAY,
    K_HOLDER = K_LIST | K_TUPLE | K_CONTAINER,
};

#endif
