/* The JSON that passes between numlift and its probe. Values are released with their pool. */
#ifndef NUMLIFT_VERIFY_MESSAGES_H
#define NUMLIFT_VERIFY_MESSAGES_H

#include "base/error.h"
#include "verify/verdict.h"

#include <jansson.h>

/* Gives the value to `pool`, an array, and returns it borrowed. */
json_t *json_pooled(json_t *pool, json_t *value);

/* A JSON string from any bytes (those that are not UTF-8 become U+FFFD), or null from NULL. */
json_t *json_of_text(const char *text);
json_t *json_of_list(StringList list);
/* For the probe, which must get every byte of a name. */
json_t *json_of_path(const char *path);
json_t *json_of_paths(StringList paths);
/* The reverse. NULL for what is no string. */
const char *text_of_json(Arena *arena, const json_t *value);
const char *json_text(Arena *arena, const json_t *value);

/* A missing field is NULL, 0, false or empty. */
const char *field_text(Arena *arena, const json_t *object, const char *key);
double field_number(const json_t *object, const char *key);
bool field_is_true(const json_t *object, const char *key);
StringList field_texts(Arena *arena, const json_t *object, const char *key);
IntegerList field_integers(Arena *arena, const json_t *object, const char *key);

/* An array with a value for each line of the file, which need not exist. NULL if a line is
 * damaged. */
json_t *json_read_lines(const char *path);

#endif
