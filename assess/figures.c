#include "assess/figures.h"

/* Three figures round this up to a thousand. */
static const double NEXT_UNIT = 999.5;

static const char *in_units(Arena *arena, double value, const char *const *units, size_t count)
{
    size_t unit = 0;

    for (; value >= NEXT_UNIT && unit + 1 < count; unit++)
        value /= 1000;
    return text_format(arena, "%.3g %s", value, units[unit]);
}

const char *figure_count(Arena *arena, double count)
{
    static const char *const UNITS[] = {"million", "billion", "trillion"};

    if (count >= 1e6)
        return in_units(arena, count / 1e6, UNITS, COUNT_OF(UNITS));
    int whole = (int)count;
    return whole < 1000 ? text_format(arena, "%d", whole)
                        : text_format(arena, "%d,%03d", whole / 1000, whole % 1000);
}

const char *figure_bytes(Arena *arena, double bytes)
{
    static const char *const UNITS[] = {"bytes", "kB", "MB", "GB", "TB", "PB"};

    return in_units(arena, bytes, UNITS, COUNT_OF(UNITS));
}

const char *figure_share(Arena *arena, double share)
{
    return share < 0.01 ? "under 1%" : text_format(arena, "%.0f%%", share > 1 ? 100 : 100 * share);
}

const char *figure_of(Arena *arena, size_t count, const char *noun)
{
    return text_format(arena, "%s %s%s", figure_count(arena, (double)count), noun,
                       count == 1 ? "" : "s");
}

const char *prose_list(Arena *arena, StringList parts)
{
    if (parts.count < 2)
        return parts.count ? parts.items[0] : "";
    parts.count--;
    return text_format(arena, "%s and %s", text_join(arena, parts, ", "), parts.items[parts.count]);
}
