/* The yes-or-no columns of the function table. */
#ifndef NUMLIFT_LIBRARY_TRAITS_H
#define NUMLIFT_LIBRARY_TRAITS_H

#include <stdint.h>

typedef uint64_t Traits;

#define TRAIT(bit) ((Traits)1 << (bit))

/* Arithmetic. */
#define FN_UFUNC TRAIT(0) /* a ufunc with one result and no core axes */
/* No ufunc, but each element gives one; a number gives a number. */
#define FN_ELEMENTWISE TRAIT(1)
/* On real numbers, every implementation gives the same bits, apart from the sign of a zero. */
#define FN_EXACT TRAIT(2)
#define FN_ROUNDS TRAIT(3)        /* gives whole numbers */
#define FN_MAGNITUDE TRAIT(4)     /* an absolute value */
#define FN_EXTREME TRAIT(5)       /* picks the largest or the smallest, or its position */
#define FN_COMPARES TRAIT(6)      /* tests two arrays for being equal or close */
#define FN_SELECTS TRAIT(7)       /* chooses among values without a branch */
#define FN_PRODUCT TRAIT(8)       /* of vectors, matrices or tensors */
#define FN_INNER_PRODUCT TRAIT(9) /* for two vectors, the sum of their products */
#define FN_STENCIL TRAIT(10)      /* combines or moves neighbouring elements */
#define FN_SORTS TRAIT(11)        /* sorts or partitions; its `order` names fields */
#define FN_TRANSFORMS TRAIT(12)   /* a Fourier transform */
#define FN_FACTORISES TRAIT(13)   /* an orthogonal factorisation */
#define FN_SOLVES TRAIT(14)       /* works by triangular factors */
/* Gives a float64 for each element of real inputs of 64 bits, and raises for none. */
#define FN_OF_DOUBLES TRAIT(54)

/* Signs of an array, where the type of a value is not known. */
#define FN_MARKS_RECEIVER TRAIT(60) /* few other things have a method of this name */
#define FN_MARKS_INPUT TRAIT(61)    /* it is seldom given a number as its first argument */

/* Making and arranging arrays. */
#define FN_CREATES TRAIT(15)         /* a new array that takes no values from another */
#define FN_BLANK TRAIT(16)           /* of zeros, or of nothing in particular */
#define FN_SPACED TRAIT(17)          /* evenly spaced numbers */
#define FN_CONVERTS TRAIT(18)        /* makes an array of whatever it is given */
#define FN_BUILDS TRAIT(19)          /* and a plain one, with no further condition */
#define FN_CASTS TRAIT(20)           /* a scalar type, which also converts arrays */
#define FN_SUBCLASS TRAIT(21)        /* gives a subclass of ndarray */
#define FN_JOINS TRAIT(22)           /* puts arrays end to end */
#define FN_REPEATS TRAIT(23)         /* as many times as its second argument says */
#define FN_RESIZES TRAIT(24)         /* gives more or fewer elements than its first input has */
#define FN_SIZED_BY_VALUES TRAIT(25) /* the length of the result depends on the values */
#define FN_SEVERAL TRAIT(26)         /* gives a tuple or list of arrays */
#define FN_TRANSPOSES TRAIT(27)      /* permutes the axes */
#define FN_READ_ONLY TRAIT(28)       /* gives a view that cannot be written */
#define FN_CHOOSES_LAYOUT TRAIT(29)  /* copies unless the array has the layout in its name */
#define FN_SHOWS_LAYOUT TRAIT(30)    /* behaves differently for equal arrays of other layouts */
#define FN_ALTERS_ARRAY TRAIT(31)    /* changes an array's shape or flags in place */
#define FN_MEASURES TRAIT(32)        /* reads only the shape */

/* Python's side. */
#define FN_TO_PYTHON TRAIT(33)   /* turns an array or its element into Python's numbers */
#define FN_FORMATS TRAIT(34)     /* turns values into text */
#define FN_PARSES TRAIT(35)      /* turns text into numbers */
#define FN_LOADS TRAIT(36)       /* makes an array of a file or of bytes */
#define FN_CALLS_BACK TRAIT(37)  /* runs a Python function for each element or row */
#define FN_COUNTS TRAIT(38)      /* a range of integers */
#define FN_ITERATES TRAIT(39)    /* yields the items of its arguments, perhaps in tuples */
#define FN_PAIRS TRAIT(40)       /* those in step, as tuples */
#define FN_CONSUMES TRAIT(41)    /* exhausts an iterable before it returns */
#define FN_GATHERS TRAIT(42)     /* and holds its items */
#define FN_FOLDS TRAIT(43)       /* or reduces them to one */
#define FN_EVALUATES TRAIT(44)   /* runs text as code */
#define FN_SHOWS_NAMES TRAIT(45) /* gives the variables of a frame */

/* State. */
#define FN_MAKES_STREAM TRAIT(46) /* gives a random generator */
/* Reads, sets or splits a generator's state, and draws nothing. */
#define FN_STREAM_STATE TRAIT(47)
#define FN_SETS_TRAPS TRAIT(48)        /* decides whether floating-point errors raise */
#define FN_PASSES_EXCEPTIONS TRAIT(49) /* a context manager that swallows none */

/* Objects. */
#define FN_ADDS_ITEM TRAIT(50) /* puts its last argument itself into a list */
#define FN_ASKS_TYPE TRAIT(51) /* tells a number from an array of no axes that equals it */
#define FN_HASHES TRAIT(52)    /* its items */
#define FN_EXPORTS TRAIT(53)   /* copies a whole array into a list, bytes or a file */

#endif
