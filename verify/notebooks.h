/* A notebook runs, and is compared, as the script that stands for it. */
#ifndef NUMLIFT_VERIFY_NOTEBOOKS_H
#define NUMLIFT_VERIFY_NOTEBOOKS_H

#include "verify/changes/survey.h"

/* Leaves any other kind of file, and one that is lacking, as it is. */
bool notebook_as_script(Arena *arena, const RunOptions *options, const char *path, Bytes *content,
                        Error *error);
/* When the RUN is a notebook, puts scripts in place of it and of those that it runs in turn. */
bool notebooks_make_runnable(Arena *arena, const RunOptions *options, Version *version,
                             Error *error);
/* Puts the frames of a traceback in terms of cells. `runnable` holds the scripts. */
const char *notebooks_relabel_traceback(Arena *arena, const Version *runnable, const char *text);
/* Whether two versions of a notebook differ only in what is not code, such as their outputs. */
bool notebooks_run_alike(const ChangedFile *file);
/* Puts the places in a verdict in terms of cells. */
void notebooks_relabel(Arena *arena, const Survey *survey, Verdict *verdict);

#endif
