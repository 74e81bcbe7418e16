#include "verify/judge/patterns.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* The span of the first match from `start` on, or NULL. */
static const PCRE2_SIZE *find(Regex *self, Bytes text, size_t start)
{
    if (!self->code) {
        int status;
        PCRE2_SIZE offset;
        self->code = pcre2_compile((PCRE2_SPTR)self->source, PCRE2_ZERO_TERMINATED, 0, &status,
                                   &offset, NULL);
        (void)pcre2_jit_compile(self->code, PCRE2_JIT_COMPLETE);
        self->match = pcre2_match_data_create_from_pattern(self->code, NULL);
    }
    if (pcre2_match(self->code, (PCRE2_SPTR)text.data, text.size, start, 0, self->match, NULL) < 0)
        return NULL;
    return pcre2_get_ovector_pointer(self->match);
}

bool regex_occurs(Regex *self, const char *text)
{
    return find(self, bytes_of(text), 0) != NULL;
}

StringList regex_find_all(Arena *arena, Regex *self, const char *text)
{
    Bytes whole = bytes_of(text);
    StringList found = {0};

    for (const PCRE2_SIZE *span = find(self, whole, 0); span; span = find(self, whole, span[1]))
        vec_push(arena, &found, text_slice(arena, text + span[0], span[1] - span[0]));
    return found;
}

const char *regex_replace(Arena *arena, Regex *self, const char *text, const char *replacement)
{
    PCRE2_SIZE size = strlen(text) + 1;
    int status = PCRE2_ERROR_NOMEMORY;
    char *out = NULL;

    if (!regex_occurs(self, text))
        return text;
    while (status == PCRE2_ERROR_NOMEMORY) {
        out = arena_alloc(arena, size);
        status = pcre2_substitute(self->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0,
                                  PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH,
                                  self->match, NULL, (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED,
                                  (PCRE2_UCHAR *)out, &size);
    }
    return status < 0 ? text : out;
}
