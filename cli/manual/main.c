/* write_manual FORM FILE, which the build runs. */
#include "base/files.h"
#include "cli/manual/manual.h"

#include <stdio.h>

static bool write_form(Arena *arena, const char *name, const char *path, Error *error)
{
    static const struct {
        const char *name;
        void (*write)(Buffer *out);
    } FORMS[] = {{"man", write_man_page},
                 {"bash", write_bash_completions},
                 {"zsh", write_zsh_completions},
                 {"fish", write_fish_completions}};
    Buffer out = {.arena = arena};

    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        if (!text_equal(name, FORMS[i].name))
            continue;
        FORMS[i].write(&out);
        return file_write(path, buffer_bytes(&out), error);
    }
    return fail(error, "usage: write_manual man|bash|zsh|fish FILE");
}

int main(int count, char **words)
{
    Arena *arena = arena_new();
    Error error;
    bool worked = count == 3 ? write_form(arena, words[1], words[2], &error)
                             : write_form(arena, NULL, NULL, &error);

    if (!worked)
        (void)fprintf(stderr, "%s\n", error.message);
    arena_free(arena);
    return !worked;
}
