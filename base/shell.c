#include "base/shell.h"

const char *shell_quote(Arena *arena, const char *word)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,/:@%";
    Buffer out = {.arena = arena};

    if (*word && !word[strspn(word, PLAIN)])
        return word;
    buffer_puts(&out, "'");
    for (; *word; word++)
        buffer_add(&out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_puts(&out, "'");
    return buffer_text(&out);
}
