#include "rewrite/source/compile.h"

#include "base/process.h"

#include <stdlib.h>
#include <string.h>

/* Reads "SIZE\n" and that many bytes for each text. Answers each with a marked line, since a
 * wrapper around the interpreter may print too. */
#define ANSWER_MARK "compiled: "
static const char CHECKER[] =
    "import sys\n"
    "for size in sys.stdin.buffer:\n"
    "    source = sys.stdin.buffer.read(int(size))\n"
    "    try:\n"
    "        compile(source, '<source>', 'exec', dont_inherit=True)\n"
    "        answer = '0'\n"
    "    except Exception as error:\n"
    "        line = max(getattr(error, 'lineno', None) or 1, 1)\n"
    "        cause = getattr(error, 'msg', None) or str(error) or type(error).__name__\n"
    "        version = sys.version_info[:2]\n"
    "        answer = '%d %s (Python %d.%d)' % (line, ' '.join(cause.split()), *version)\n"
    "    sys.stdout.buffer.write(b'\\n" ANSWER_MARK "%s\\n' % answer.encode('utf-8', 'replace'))\n";

static bool read_answers(Arena *arena, const char *output, CompilationList texts)
{
    vec_each(text, texts) {
        const char *answer = strstr(output, "\n" ANSWER_MARK);
        char *cause = NULL;
        if (!answer)
            return false;
        text->line = (int)strtol(answer + sizeof ANSWER_MARK, &cause, 10);
        cause += strspn(cause, " ");
        output = strchrnul(cause, '\n');
        text->problem = text->line ? text_slice(arena, cause, (size_t)(output - cause)) : NULL;
    }
    return true;
}

static Process checker_process(Arena *arena, const char *python, CompilationList texts)
{
    /* Isolated, so that no module of the project, such as a sitecustomize.py, gets to run. */
    const char *const words[] = {python, "-I", "-S", "-W", "ignore", "-c", CHECKER};
    Buffer input = {.arena = arena};
    Process process = {.timeout = 600};

    for (size_t i = 0; i < COUNT_OF(words); i++)
        vec_push(arena, &process.argv, words[i]);
    vec_each(text, texts) {
        buffer_printf(&input, "%zu\n", text->raw.size);
        buffer_add(&input, text->raw.data, text->raw.size);
    }
    process.input = buffer_bytes(&input);
    return process;
}

static bool ask(Arena *arena, Arena *scratch, const char *python, CompilationList texts,
                Error *error)
{
    Process process = checker_process(scratch, python, texts);
    ProcessResult result;

    if (!process_run(scratch, &process, &result, error))
        return !interrupt_pending() &&
               fail(error, "%s. Python is needed to check syntax: name one with --python PATH",
                    error->message);
    if (result.status != 0 || !result.out.size || !read_answers(arena, result.out.data, texts))
        return fail(error,
                    "%s did not check the syntax as Python 3 would (exit status %d): name an "
                    "interpreter with --python PATH\n%.1000s",
                    python, result.status, result.err.size ? result.err.data : "");
    return true;
}

bool compile_all(Arena *arena, const char *python, CompilationList texts, Error *error)
{
    if (!texts.count)
        return true;
    Arena *scratch = arena_new();
    bool answered = ask(arena, scratch, python, texts, error);
    arena_free(scratch);
    return answered;
}
