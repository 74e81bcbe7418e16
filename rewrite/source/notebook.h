/* Between a Jupyter notebook's bytes and the script that stands for it; see syntax/cells.h. */
#ifndef NUMLIFT_SOURCE_NOTEBOOK_H
#define NUMLIFT_SOURCE_NOTEBOOK_H

#include "rewrite/syntax/cells.h"

typedef struct Notebook Notebook;
typedef Vec(Notebook *) NotebookList;

/* NULL when it is no notebook. `path` is for messages. The bytes are borrowed. */
Notebook *notebook_read(Arena *arena, const char *path, Bytes raw, Error *error);
/* Also sets aside the cells that our grammar accepts and CPython does not. */
bool notebooks_vet(Arena *arena, const char *python, NotebookList notebooks, Error *error);

Bytes notebook_script(Arena *arena, const Notebook *self);
/* The notebook with the cells of an edited script, and every other byte as it was. Fails when the
 * edits disturbed a marked line. */
bool notebook_write(Arena *arena, const Notebook *self, Bytes script, Bytes *raw);

/* A sentence for each cell that is set aside because it is not valid Python. */
StringList notebook_notes(Arena *arena, const Notebook *self, const char *path);
/* The line as the author wrote it, without its ending. */
const char *notebook_line(Arena *arena, const Notebook *self, Place place);
/* The line of the JSON that holds it. */
int notebook_json_line(const Notebook *self, Place place);

#endif
