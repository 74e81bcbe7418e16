/* Numbers as a report gives them. */
#ifndef NUMLIFT_ASSESS_FIGURES_H
#define NUMLIFT_ASSESS_FIGURES_H

#include "base/text.h"

/* "65,536" or "16.8 million". */
const char *figure_count(Arena *arena, double count);
/* "320 MB". */
const char *figure_bytes(Arena *arena, double bytes);
/* "34%" or "under 1%". */
const char *figure_share(Arena *arena, double share);
/* "1 blocker" or "2,048 blockers". */
const char *figure_of(Arena *arena, size_t count, const char *noun);
/* "a", "a and b" or "a, b and c". */
const char *prose_list(Arena *arena, StringList parts);

#endif
