/* The end of a failed run's output, as the user would have seen it without numlift. */
#ifndef NUMLIFT_VERIFY_OUTPUT_H
#define NUMLIFT_VERIFY_OUTPUT_H

#include "verify/verdict.h"
#include "verify/view.h"

/* Of the run's stderr or, if that is empty, its stdout: without scratch paths or probe frames. */
const char *output_ending(Arena *arena, const char *run_folder, const View *view);
/* Indented, with long lines cut and control characters blanked. */
const char *output_last_lines(Arena *arena, const char *text);
/* Where the project's code was when its backend crashed, and why; no remark if it did not. */
Remark output_crash(Arena *arena, const char *run_folder, const View *view);

bool output_tells_of_full_disk(const char *text);

#endif
