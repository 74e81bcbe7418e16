/* Sets the files that the new run wrote against the original's. */
#ifndef NUMLIFT_VERIFY_JUDGE_WRITTEN_FILES_H
#define NUMLIFT_VERIFY_JUDGE_WRITTEN_FILES_H

#include "verify/judge/judge.h"

bool written_files_compare(Judge *self);

#endif
