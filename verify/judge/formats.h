/* Reads a written file down to its meaning. Whatever needs a library, the probe's decode task does.
 */
#ifndef NUMLIFT_VERIFY_JUDGE_FORMATS_H
#define NUMLIFT_VERIFY_JUDGE_FORMATS_H

#include "verify/judge/saved_run.h"

typedef struct {
    const char *path; /* of its bytes, without compression or a date */
    Leaves leaves;    /* none unless its format is known */
} Decoded;

bool file_is_picture(const char *name);
size_t file_size(const char *path);
/* Up to 64 KB. */
Bytes file_start(Arena *arena, const char *path);
bool file_is_text(const char *path);
bool files_have_same_bytes(const char *first, const char *second);

/* Has those decoded that have not been, all in one process. A larger file than `most_bytes` is only
 * decoded if that takes no reading. */
bool formats_decode(Verifier *verifier, WrittenFileList files, size_t most_bytes, Error *error);
/* A file that has not been decoded is its own bytes. */
Decoded formats_decoded(Arena *arena, const WrittenFile *file);

#endif
