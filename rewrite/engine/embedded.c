#include "rewrite/engine/embedded.h"

#include <pthread.h>
#include <string.h>

static void index_definitions(Embedded *self)
{
    const char *decorator = NULL;

    self->arena = arena_new();
    for (const char *at = self->source; (at = strchr(at, '\n'));) {
        at++;
        const char *start = decorator ? decorator : at;
        decorator = *at == '@' ? start : NULL;
        if (!text_starts_with(at, "def ") && !text_starts_with(at, "class "))
            continue;
        const char *name = strchr(at, ' ') + 1;
        map_put(self->arena, &self->definitions, text_slice(self->arena, name, strcspn(name, "(:")),
                text_slice(self->arena, start, (size_t)(strstr(at, "\n\n\n") + 1 - start)));
    }
}

const char *embedded_definition(Embedded *self, const char *name)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    (void)pthread_mutex_lock(&lock);
    if (!self->arena)
        index_definitions(self);
    (void)pthread_mutex_unlock(&lock);
    return map_get(&self->definitions, name);
}

/* Of a word, a comment or a string, or else 1. An f-string's fields are code, so it is no token. */
static size_t token_length(const char *at, bool is_formatting)
{
    size_t length = 1;

    if (*at == '#' && !is_formatting)
        return strcspn(at, "\n");
    if (text_starts_with(at, "\"\"\""))
        return (size_t)(strstr(at + 3, "\"\"\"") + 3 - at);
    if (*at == '"' && !is_formatting)
        return strcspn(at + 1, "\"") + 2;
    if (text_starts_with(at, "f\"") && !is_formatting)
        return 2;
    while (is_word_byte(*at) && is_word_byte(at[length]))
        length++;
    return length;
}

const char *respelled(const Respelling *self, const char *text)
{
    Buffer out = {.arena = self->arena};
    bool is_marked = false, opens_line = true, is_formatting = false;
    int braces = 0; /* that are open in an f-string */

    for (const char *at = text, *end; *at; at = end) {
        if (opens_line && text_starts_with(at, "    ")) {
            buffer_puts(&out, self->indent);
            end = at + strlen("    ");
            continue;
        }
        opens_line = *at == '\n';
        if (opens_line && at > text && at[-1] == ':' && !is_marked) {
            buffer_printf(&out, "  %s", self->mark);
            is_marked = true;
        }
        end = at + token_length(at, is_formatting);
        const char *token = text_slice(self->arena, at, (size_t)(end - at));
        is_formatting ^= text_equal(token, is_formatting ? "\"" : "f\"");
        braces = is_formatting ? braces + (*at == '{') - (*at == '}') : 0;
        bool is_name = is_word_byte(*at) && (!is_formatting || braces) &&
                       (at == text || at[-1] != '.') && *end != '=';
        buffer_puts(&out, is_name ? self->spell(self->data, token, end) : token);
    }
    return buffer_text(&out);
}

const char *unused_name(const Module *module, const char *wanted)
{
    const char *name = wanted;

    for (int suffix = 2; map_get(spellings_in(module), name); suffix++)
        name = text_format(module->arena, "%s_%d", wanted, suffix);
    return name;
}
