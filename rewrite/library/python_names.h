/* Python's own names: builtins, which a star import may hide, and methods of text and containers.
 */
#ifndef NUMLIFT_LIBRARY_PYTHON_NAMES_H
#define NUMLIFT_LIBRARY_PYTHON_NAMES_H

#include <stdbool.h>

bool is_builtin_name(const char *name);
/* A type of number, text or container. */
bool is_builtin_type(const char *name);
/* A builtin that an unfamiliar module's star import is taken to leave alone. */
bool is_never_starred(const char *name);
/* A builtin that `from numpy import *` hides in some versions of NumPy only. */
bool is_sometimes_numpys(const char *name);
/* One that pylab takes from another module than NumPy's own. */
bool is_shadowed_in_pylab(const char *name);
/* A method that only text and compiled patterns have. */
bool is_text_method(const char *name);

/* What a method of a list, dict, set or deque puts into it, and gives back. */
typedef struct {
    enum { ADDS_NOTHING, ADDS_FIRST, ADDS_SECOND, ADDS_ITEMS, ADDS_VALUES } adds;
    enum { GIVES_NO_ITEM, GIVES_ITEM, GIVES_COPY, GIVES_VALUES, GIVES_PAIRS } gives;
} ContainerMethod;

ContainerMethod container_method(const char *name);
/* Whether a method of text gives something other than text. */
bool takes_text_apart(const char *name);

#endif
