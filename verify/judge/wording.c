#include "verify/judge/wording.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const char *say_integer(Arena *arena, int64_t value)
{
    if (value > -1000 && value < 1000)
        return text_format(arena, "%" PRId64, value);
    return text_format(arena, "%s,%03d", say_integer(arena, value / 1000),
                       abs((int)(value % 1000)));
}

const char *say_count(Arena *arena, int64_t count, const char *noun)
{
    return text_format(arena, "%s %s%s", say_integer(arena, count), noun, count == 1 ? "" : "s");
}

const char *say_list(Arena *arena, StringList items, size_t limit)
{
    if (items.count < 2)
        return text_join(arena, items, "");
    const char *last = items.count > limit ? text_format(arena, "%zu more", items.count - limit + 1)
                                           : items.items[items.count - 1];
    items.count = (items.count > limit ? limit : items.count) - 1;
    return text_format(arena, "%s and %s", text_join(arena, items, ", "), last);
}

static bool stands_for(const char *text, double value, double epsilon)
{
    double read = strtod(text, NULL);

    if (epsilon <= DBL_EPSILON || value == 0)
        return read == value;
    return fabs(read - value) < ldexp(epsilon, ilogb(value) - 1);
}

const char *say_float(Arena *arena, double value, double epsilon)
{
    char text[32];
    int decimals = -1;

    if (!isfinite(value))
        return isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
    do
        (void)snprintf(text, sizeof text, "%.*e", ++decimals, value);
    while (decimals < 16 && !stands_for(text, value, epsilon));
    int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent >= 16)
        return text_copy(arena, text);
    return text_format(arena, "%.*f", decimals > exponent ? decimals - exponent : 1,
                       strtod(text, NULL));
}

size_t characters_size(const char *text, size_t count)
{
    size_t size = 0;

    for (; text[size]; size++)
        if ((text[size] & 0xc0) != 0x80 && count-- == 0)
            break;
    return size;
}

const char *say_line(Arena *arena, const char *line)
{
    while (isspace((unsigned char)*line))
        line++;
    size_t size = strlen(line);
    while (size && isspace((unsigned char)line[size - 1]))
        size--;
    bool is_cut = characters_size(line, 100) < size;
    char *shown = text_slice(arena, line, is_cut ? characters_size(line, 97) : size);
    for (char *at = shown; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    return text_format(arena, "\"%s%s\"", shown, is_cut ? "..." : "");
}

const char *say_string(Arena *arena, const char *text)
{
    static const char ESCAPED[] = "\n\r\t\\", LETTERS[] = "nrt\\";
    const char *start = text_slice(arena, text, characters_size(text, 70));
    char quote = strchr(start, '\'') && !strchr(start, '"') ? '"' : '\'';
    Buffer out = {.arena = arena};

    for (const char *at = start; *at; at++) {
        const char *escaped = strchr(ESCAPED, *at);
        if (escaped || *at == quote)
            buffer_printf(&out, "\\%c", escaped ? LETTERS[escaped - ESCAPED] : quote);
        else if (iscntrl((unsigned char)*at))
            buffer_printf(&out, "\\x%02x", *at);
        else
            buffer_add(&out, at, 1);
    }
    return text_format(arena, "%c%s%c", quote, buffer_text(&out), quote);
}
