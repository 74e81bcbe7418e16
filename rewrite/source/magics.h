/* Between IPython's dialect in one cell and the Python that stands for it; see syntax/cells.h. */
#ifndef NUMLIFT_SOURCE_MAGICS_H
#define NUMLIFT_SOURCE_MAGICS_H

#include "base/text.h"

/* The cell as Python, line for line, with the original of each marked line added to `kept`. NULL
 * for a cell in another language. */
const char *magics_to_python(Arena *arena, Bytes cell, StringList *kept);
/* NULL if the marked lines are no longer those that were kept. */
const char *magics_restore(Arena *arena, const char *python, StringList kept);
/* One call, on one line, that is given the text's lines as strings. */
const char *magics_call(Arena *arena, Bytes text);

#endif
