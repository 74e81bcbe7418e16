/* Where a value may live once a program is ported, and what sort of thing it is there. */
#ifndef NUMLIFT_LIBRARY_HOMES_H
#define NUMLIFT_LIBRARY_HOMES_H

/* A bit for each thing that a value may be. With none, nothing is known to get there yet. */
enum {
    H_NUMBER = 1 << 0, /* Python's, or a scalar of the host's NumPy */
    H_TEXT = 1 << 1,
    H_NONE = 1 << 2,
    H_INERT = 1 << 3,  /* something that holds no arrays, such as parsed arguments */
    H_DEVICE = 1 << 4, /* the target's array; with no axes, it stands for a NumPy scalar */
    H_HOST = 1 << 5,   /* an array that the program keeps in NumPy on purpose */
    H_GENERATOR = 1 << 6,
    H_HOST_GENERATOR = 1 << 7,

    H_SINK = 1 << 8,    /* takes arrays and gives none back: a figure, an open file */
    H_STORE = 1 << 9,   /* gives arrays when it is sliced: an HDF5 file, group or dataset */
    H_TABLE = 1 << 10,  /* has arithmetic of its own: a data frame, a masked array */
    H_SPARSE = 1 << 11, /* the same, and gives a plain array when it meets one */
    H_RESULT = 1 << 12, /* what a host library gave, which may be a NumPy array */

    H_LIST = 1 << 13,
    H_TUPLE = 1 << 14,
    H_DICT = 1 << 15,
    H_ITERABLE = 1 << 16, /* any other container */
    H_INSTANCE = 1 << 17, /* of one of the project's classes */
    H_NAMED = 1 << 18,    /* one of Location.names */
    H_UNKNOWN = 1 << 19,
    H_CELLS = 1 << 20, /* on the host, to be taken one element at a time */

    H_FOREIGN = H_SINK | H_STORE | H_TABLE | H_SPARSE | H_RESULT,
    H_CONTAINER = H_LIST | H_TUPLE | H_DICT | H_ITERABLE,
};

#endif
