#include "verify/interpreter.h"

#include "base/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_python(const char *program)
{
    return text_starts_with(path_name(program), "python") &&
           (!strchr(program, '/') || access(program, X_OK) == 0);
}

static const char *located(Arena *arena, const char *program)
{
    if (strchr(program, '/'))
        return program;
    for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
        const char *path = path_join(arena, text_slice(arena, at, strcspn(at, ":")), program);
        if (access(path, X_OK) == 0)
            return path;
        at += strcspn(at, ":");
    }
    return program;
}

/* An installed script, such as pytest, names its own on its first line. */
static const char *named_by_script(Arena *arena, const char *program)
{
    char line[512] = "";
    FILE *file = fopen(located(arena, program), "re");

    if (!file)
        return NULL;
    bool is_script = fgets(line, sizeof line, file) && text_starts_with(line, "#!/");
    (void)fclose(file);
    const char *python = is_script ? text_slice(arena, line + 2, strcspn(line + 2, " \n")) : "";
    return is_python(python) ? python : NULL;
}

const char *interpreter_of(Arena *arena, const RunOptions *options)
{
    if (!options->command.count)
        return options->python;
    const char *program = options->command.items[0];
    return is_python(program) ? program : named_by_script(arena, program);
}
