/* What libraries do with the arrays of a ported program, and which of NumPy's names are no array
 * work. A library that is not listed is taken to need NumPy's arrays, and to give them back. */
#ifndef NUMLIFT_LIBRARY_HOST_LIBRARIES_H
#define NUMLIFT_LIBRARY_HOST_LIBRARIES_H

#include "rewrite/library/api.h"
#include "rewrite/library/homes.h"

typedef struct {
    const char *title;    /* for a message; NULL when it takes the target's arrays as they are */
    unsigned gives;       /* the kinds of what a call returns */
    bool scalar_callback; /* it calls a function of the user's with one number at a time */
} LibraryCall;

/* By dotted name: "scipy.linalg.solve". */
LibraryCall library_call(Arena *arena, const char *dotted);
bool is_known_library(const char *package);
/* The kinds that a method gives, or an attribute has, on something foreign. */
unsigned foreign_method(unsigned kinds, const char *name);
unsigned foreign_attribute(unsigned kinds, const char *name);
typedef enum {
    HANDS_ON_NOTHING,
    HANDS_ON_ARGUMENT, /* or a copy of it */
    HANDS_ON_FUNCTION,
    HANDS_ON_ITEMS,
    HANDS_ON_NUMBERS, /* to iterate over */
    HANDS_ON_MAPPING,
} HandsOn;

/* What one of the standard library's containers, copies and wrappers gives. */
HandsOn library_hands_on(const char *dotted);
/* The library that has a method of this name, if hardly anything else does; or NULL. */
const char *library_of_method(const char *name);
/* Whether a method of this name, of whatever class, is taken to leave its arguments alone. */
bool only_reads_arguments(const char *method);
/* Whether a table's method makes one number of one column. */
bool reduces_column(const char *method);
/* Whether SciPy's function usually gives an array shaped like its first argument. */
bool keeps_shape(const char *module, const char *name);
/* Whether SciPy's function or method gives a number for numbers. */
bool keeps_numbers(const char *dotted, const char *name);
/* Whether a function or method of this name only makes, copies or unwraps a masked array. */
bool only_moves_mask(const char *name);
/* Whether an attribute of this name is the array that a library's object works from. */
bool is_working_array(const char *name);
/* Whether a library's method of this name may give such an array, and not a new one. */
bool may_give_own_array(const char *method, bool is_given_data);
/* Whether the function gives an array in the memory of its first argument. */
bool views_memory(const char *dotted);
/* Whether what it gives may go on working from the arrays that it was given. */
bool may_keep_arguments(const char *dotted);
/* The same for the first of so many parts of a sparse matrix. */
bool keeps_sparse_data(const char *dotted, size_t parts);
/* Whether the function or method fills an array that it is given. */
bool fills_its_argument(const char *name);
bool may_give_named_tuple(const char *dotted);
/* Whether this argument, given by keyword or else by place, is a name or a setting, and no data. */
bool takes_no_data(const char *function, const char *keyword, int place);

#define MASKED_ARRAYS "numpy.ma"
#define NUMPYS_FILES "NumPy's I/O"

typedef enum {
    ROLE_ARRAY_WORK,
    ROLE_SETTING, /* types, constants, options: the target's will do, if it has them */
    ROLE_READER,
    ROLE_WRITER,
    ROLE_TEXT, /* text, dates and records, which no target stores */
    ROLE_MASKED,
} NumpyRole;

/* By dotted name: "numpy.testing.assert_allclose". */
NumpyRole numpy_role(const char *dotted);
/* Of those with ROLE_SETTING: whether it describes types or sets options, and converts nothing. */
bool works_on_types(const char *dotted);

#endif
