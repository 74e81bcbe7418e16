#include "cli/reports/rewrite/obstacle.h"

enum { MOST_CAPTURES = 6 };

/* In the two patterns, * stands for any text, and a NULL detail fits any. In the fact, $1 and so
 * on are what the stars stood for, and $d is the detail. A detail that the wording has no use for
 * follows it in brackets. */
typedef struct {
    const char *sentence, *detail, *fact;
} Wording;

/* The first that fits is taken. */
static const Wording WORDINGS[] = {
#include "cli/reports/rewrite/obstacles.inc"
};

typedef struct {
    Bytes items[MOST_CAPTURES];
    size_t count;
} Captures;

static bool fits(const char *pattern, const char *text, Captures *captures)
{
    size_t place = captures->count;

    for (; *pattern != '*'; pattern++, text++)
        if (*pattern != *text || !*pattern)
            return *pattern == *text;
    for (size_t size = 1; place < MOST_CAPTURES && text[size - 1]; size++) {
        captures->items[place] = (Bytes){text, size};
        captures->count = place + 1;
        if (fits(pattern + 1, text + size, captures))
            return true;
    }
    return false;
}

static const char *with_aside(Arena *arena, const char *fact, const char *detail)
{
    static const char *const DENIALS[] = {", it is not so", ", it was not always so"};

    for (size_t i = 0; detail && i < COUNT_OF(DENIALS); i++)
        if (text_ends_with(detail, DENIALS[i]))
            detail = text_slice(arena, detail, strlen(detail) - strlen(DENIALS[i]));
    return detail ? text_format(arena, "%s (%s)", fact, detail) : fact;
}

static const char *filled(Arena *arena, const Wording *wording, const Captures *captures,
                          const char *detail)
{
    Buffer out = {.arena = arena};

    for (const char *at = wording->fact; *at; at++) {
        Bytes piece = {at, 1};
        if (*at == '$')
            piece = *++at == 'd' ? bytes_of(detail) : captures->items[*at - '1'];
        buffer_add(&out, piece.data, piece.size);
    }
    return with_aside(arena, buffer_text(&out),
                      wording->detail || strstr(wording->fact, "$d") ? NULL : detail);
}

static const char *listed_fact(Arena *arena, const Condition *condition)
{
    const char *detail = condition->detail;

    for (const Wording *row = WORDINGS; row < WORDINGS + COUNT_OF(WORDINGS); row++) {
        Captures captures = {0};
        if (!detail && (row->detail || strstr(row->fact, "$d")))
            continue;
        if (fits(row->sentence, condition->sentence, &captures) &&
            (!row->detail || fits(row->detail, detail, &captures)))
            return filled(arena, row, &captures, detail);
    }
    return NULL;
}

const char *obstacle_text(Arena *arena, const Condition *condition)
{
    const char *detail = condition->detail, *sentence = condition->sentence;
    /* Such a detail words its own doubt: "line 9 may change it". */
    bool has_culprit = text_starts_with(detail, "line ") || text_starts_with(detail, "cell ");

    if (condition->evidence == UNKNOWN && !has_culprit)
        return with_aside(arena, text_format(arena, "numlift cannot be sure that %s", sentence),
                          detail);
    const char *fact = listed_fact(arena, condition);
    if (fact)
        return fact;
    if (has_culprit)
        return text_format(arena, "%s; the rewrite is safe only if %s", detail, sentence);
    return with_aside(arena, text_format(arena, "it is not the case that %s", sentence), detail);
}

StringList site_obstacles(Arena *arena, const Site *site, bool all)
{
    StringList facts = {0};

    for (Evidence evidence = REFUTED; evidence >= UNKNOWN && (all || !facts.count); evidence--) {
        vec_each(condition, site->conditions) {
            const char *fact =
                condition->evidence == evidence ? obstacle_text(arena, condition) : NULL;
            if (fact && !list_contains(facts, fact))
                vec_push(arena, &facts, fact);
        }
    }
    return facts;
}
