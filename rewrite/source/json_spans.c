#include "rewrite/source/json_spans.h"

#include <jansson.h>
#include <string.h>

#define BLANKS " \t\r\n"

static const char *string_end(const char *at)
{
    for (at++; *(at += strcspn(at, "\"\\")) == '\\' && at[1];)
        at += 2;
    return *at == '"' ? at + 1 : NULL;
}

Bytes json_span_first(const char *text)
{
    const char *start = text + strspn(text, BLANKS), *at = start;
    size_t depth = 0;

    if (!strchr("\"[{", *at))
        return (Bytes){start, strcspn(start, BLANKS ",:]}")};
    do {
        at += strcspn(at, "\"[]{}");
        if (*at == '"')
            at = string_end(at);
        else if (*at)
            depth = strchr("[{", *at++) ? depth + 1 : depth - 1;
        else
            at = NULL;
    } while (at && depth);
    return at ? (Bytes){start, (size_t)(at - start)} : (Bytes){0};
}

BytesList json_span_parts(Arena *arena, Bytes value)
{
    BytesList parts = {0};

    if (!value.size || !strchr("[{", value.data[0]))
        return parts;
    for (const char *at = value.data; at == value.data || *at == ',' || *at == ':';) {
        Bytes part = json_span_first(at + 1);
        if (!part.size)
            break;
        vec_push(arena, &parts, part);
        at = part.data + part.size;
        at += strspn(at, BLANKS);
    }
    return parts;
}

Bytes json_span_member(Arena *arena, Bytes value, const char *key)
{
    BytesList parts = json_span_parts(arena, value);
    Bytes found = {0};

    /* Of two with one key, Python keeps the later. */
    for (size_t i = 0; i + 1 < parts.count && value.data[0] == '{'; i += 2)
        if (text_equal(json_span_string(arena, parts.items[i]).data, key))
            found = parts.items[i + 1];
    return found;
}

Bytes json_span_string(Arena *arena, Bytes value)
{
    if (!value.size || value.data[0] != '"')
        return (Bytes){0};
    json_t *string = json_loadb(value.data, value.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    Bytes text = {0};
    if (string) {
        text.size = json_string_length(string);
        text.data = text_slice(arena, json_string_value(string), text.size);
    }
    json_decref(string);
    return text;
}
