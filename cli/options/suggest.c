#include "cli/options/suggest.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST = 32, FAR = LONGEST };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many letters must be added, removed, changed or swapped with a neighbour. */
static size_t distance(const char *a, const char *b)
{
    size_t rows = strlen(a), columns = strlen(b);
    size_t cost[LONGEST + 1][LONGEST + 1] = {{0}};

    if (rows > LONGEST || columns > LONGEST)
        return FAR;
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *suggest_nearest(const char *typed, StringList known)
{
    enum { TELLING_LENGTH = 4 };
    size_t size = strlen(typed), best = size < 6 ? 2 : 3;
    const char *nearest = NULL;

    vec_each(word, known) {
        /* A part of the word, as in `alloc` for RR-alloc, counts as one slip. */
        size_t found =
            size >= TELLING_LENGTH && strcasestr(*word, typed) ? 1 : distance(typed, *word);
        if (found < best) {
            best = found;
            nearest = *word;
        }
    }
    return nearest;
}
