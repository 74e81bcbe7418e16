/* Between a Python file's bytes and the UTF-8 that the engine reads, by the rules of PEP 263. */
#ifndef NUMLIFT_SOURCE_ENCODING_H
#define NUMLIFT_SOURCE_ENCODING_H

#include "base/error.h"

typedef struct {
    bool has_bom;
    const char *charset; /* iconv's name for it; NULL for UTF-8 */
} Encoding;

/* Succeeds only if encoding the text gives the same bytes back. `path` is for messages. */
bool encoding_decode(Arena *arena, const char *path, Bytes raw, Encoding *encoding, Bytes *text,
                     Error *error);
/* Fails when the charset lacks one of the characters. */
bool encoding_encode(Arena *arena, Encoding encoding, Bytes text, Bytes *raw);

#endif
