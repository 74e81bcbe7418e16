/* The end of a failed run's output, as the user would have seen it without numlift. */
#ifndef NUMLIFT_VERIFY_OUTPUT_H
#define NUMLIFT_VERIFY_OUTPUT_H

#include "base/text.h"
#include "verify/verdict.h"

/* Of the run's stderr or, if that is empty, its stdout. */
const char *output_tail(Arena *arena, const char *run_folder);
/* Its last lines, without the probe's frames, or the paths at which the run had the project and
 * the mirror tree. */
const char *output_ending(Arena *arena, const char *tail, const char *project, const char *mirror);
/* Indented, with long lines cut and control characters blanked. */
const char *output_last_lines(Arena *arena, const char *text);
/* Where the project's code was when its backend crashed, and why; no remark if it did not. */
Remark output_crash(Arena *arena, Arena *scratch, const char *run_folder, const char *project);

bool output_tells_of_full_disk(const char *text);

#endif
