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

json_t *json_of_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();

    if (value || !text)
        return value;
    Buffer mended = {.arena = arena_new()};
    while (*text) {
        size_t size = character_size(text);
        buffer_add(&mended, size ? text : "\xef\xbf\xbd", size ? size : 3);
        text += size ? size : 1;
    }
    value = json_string(buffer_text(&mended));
    arena_free(mended.arena);
    return value;
}

json_t *json_of_list(StringList list)
{
    json_t *array = json_array();

    vec_each(item, list)
        json_array_append_new(array, json_of_text(*item));
    return array;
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
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text_copy(arena, text) : NULL;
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
            vec_push(arena, &texts, text_copy(arena, json_string_value(json_array_get(array, i))));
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
