/* Reduces two arrays to a small grid that shows where they differ. */
#ifndef NUMLIFT_VERIFY_JUDGE_PICTURE_H
#define NUMLIFT_VERIFY_JUDGE_PICTURE_H

#include "verify/judge/tolerance.h"

/* Empty unless the mismatch is of numeric arrays with several elements. */
Picture picture_draw(Arena *arena, StringList stores, const Mismatch *mismatch);

#endif
