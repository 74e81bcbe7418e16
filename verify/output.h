/* The end of a failed run's output, as the user would have seen it without numlift. */
#ifndef NUMLIFT_VERIFY_OUTPUT_H
#define NUMLIFT_VERIFY_OUTPUT_H

#include "verify/view.h"

/* Of the run's stderr or, if that is empty, its stdout: without scratch paths or probe frames. */
const char *output_ending(Arena *arena, const char *run_folder, const View *view);
/* Indented, with long lines cut and control characters blanked. */
const char *output_last_lines(Arena *arena, const char *text);
bool output_tells_of_full_disk(const char *text);

#endif
