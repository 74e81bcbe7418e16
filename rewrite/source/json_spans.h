/* Where the values of a JSON document lie, which Jansson does not tell. It still does all the
 * decoding; what is only stepped over, such as a megabyte of plot, is not checked. */
#ifndef NUMLIFT_SOURCE_JSON_SPANS_H
#define NUMLIFT_SOURCE_JSON_SPANS_H

#include "base/text.h"

typedef Vec(Bytes) BytesList;

/* The value that `text` starts with, after any blanks. NULL data if it never ends. */
Bytes json_span_first(const char *text);
/* The items of an array, or an object's keys and values in turn. None for anything else. */
BytesList json_span_parts(Arena *arena, Bytes value);
/* NULL data when the value is no object, or lacks the key. */
Bytes json_span_member(Arena *arena, Bytes value, const char *key);
/* NULL data unless the value is a valid string. */
Bytes json_span_string(Arena *arena, Bytes value);

#endif
