#include "verify/messages.h"

#include <stdio.h>
#include <stdlib.h>

json_t *json_pooled(json_t *pool, json_t *value)
{
    return json_array_append_new(pool, value) == 0 ? value : NULL;
}

/* How many bytes the character at `text` takes, or 0 if jansson finds none there. */
static size_t character_size(const char *text)
{
    for (size_t size = 1; size <= 4 && text[size - 1]; size++) {
        json_t *character = json_stringn(text, size);
        if (character) {
            json_decref(character);
            return size;
        }
    }
    return 0;
}

/* A path's byte that is not UTF-8 travels as U+10FF00 plus its value, as in the probe's paths.py.
 */
#define ESCAPE_START "\xf4\x8f"

static json_t *json_of_bytes(const char *text, bool escapes)
{
    json_t *value = text ? json_string(text) : json_null();

    if (value || !text)
        return value;
    Buffer mended = {.arena = arena_new()};
    for (size_t size; *text; text += size ? size : 1) {
        unsigned byte = (unsigned char)*text;
        size = character_size(text);
        if (size)
            buffer_add(&mended, text, size);
        else if (escapes)
            buffer_printf(&mended, ESCAPE_START "%c%c", 0xbc | byte >> 6, 0x80 | (byte & 0x3f));
        else
            buffer_puts(&mended, "\xef\xbf\xbd");
    }
    value = json_string(buffer_text(&mended));
    arena_free(mended.arena);
    return value;
}

json_t *json_of_text(const char *text)
{
    return json_of_bytes(text, false);
}

json_t *json_of_path(const char *path)
{
    return json_of_bytes(path, true);
}

static json_t *json_of_each(StringList list, json_t *(*json_of)(const char *))
{
    json_t *array = json_array();

    vec_each(item, list)
        json_array_append_new(array, json_of(*item));
    return array;
}

json_t *json_of_list(StringList list)
{
    return json_of_each(list, json_of_text);
}

json_t *json_of_paths(StringList paths)
{
    return json_of_each(paths, json_of_path);
}

const char *text_of_json(Arena *arena, const json_t *value)
{
    const char *text = json_string_value(value);
    Buffer out = {.arena = arena};

    if (!text)
        return NULL;
    for (const char *at; (at = strstr(text, ESCAPE_START)); text = at + 4) {
        bool is_escape = (at[2] & 0xfe) == 0xbe;
        buffer_add(&out, text, (size_t)(at - text) + (is_escape ? 0 : 4));
        if (is_escape)
            buffer_printf(&out, "%c", (at[2] & 3) << 6 | (at[3] & 0x3f));
    }
    buffer_puts(&out, text);
    return buffer_text(&out);
}

const char *json_text(Arena *arena, const json_t *value)
{
    char *dumped = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    const char *text = text_copy(arena, dumped ? dumped : "null");

    free(dumped);
    return text;
}

const char *field_text(Arena *arena, const json_t *object, const char *key)
{
    return text_of_json(arena, json_object_get(object, key));
}

double field_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool field_is_true(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

StringList field_texts(Arena *arena, const json_t *object, const char *key)
{
    const json_t *array = json_object_get(object, key);
    StringList texts = {0};

    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            vec_push(arena, &texts, text_of_json(arena, json_array_get(array, i)));
    return texts;
}

IntegerList field_integers(Arena *arena, const json_t *object, const char *key)
{
    const json_t *array = json_object_get(object, key);
    IntegerList integers = {0};

    for (size_t i = 0; i < json_array_size(array); i++)
        vec_push(arena, &integers, json_integer_value(json_array_get(array, i)));
    return integers;
}

json_t *json_read_lines(const char *path)
{
    json_t *values = json_array();
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t capacity = 0;

    while (file && values && getline(&line, &capacity, file) > 0) {
        if (json_array_append_new(values, json_loads(line, 0, NULL)) != 0) {
            json_decref(values);
            values = NULL;
        }
    }
    free(line);
    if (file)
        (void)fclose(file);
    return values;
}
