#include "rewrite/source/compile.h"

#include "base/parallel.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

/* Less than this is compiled in the time that it takes to start Python. */
enum { BYTES_PER_WORKER = 200 * 1000 };

/* Reads "SIZE\n" and that many bytes for each text, and compiles them, the longest first, in as
 * many processes as its argument says. A pipe holds the number of the next. Each answer is one
 * write of a marked line, since a wrapper around the interpreter may print too. */
#define ANSWER_MARK "compiled: "
static const char CHECKER[] =
    "import os, sys\n"
    "texts = [sys.stdin.buffer.read(int(size)) for size in sys.stdin.buffer]\n"
    "order = sorted(range(len(texts)), key=lambda place: -len(texts[place]))\n"
    "taking, giving = os.pipe()\n"
    "os.write(giving, b'0')\n"
    "workers, worker = int(sys.argv[1]), 0\n"
    "for other in range(1, workers):\n"
    "    if not os.fork():\n"
    "        worker = other\n"
    "        break\n"
    "while True:\n"
    "    turn = int(os.read(taking, 32))\n"
    "    os.write(giving, b'%d' % (turn + 1))\n"
    "    if turn >= len(order):\n"
    "        break\n"
    "    place = order[turn]\n"
    "    try:\n"
    "        compile(texts[place], '<source>', 'exec', dont_inherit=True)\n"
    "        answer = '0'\n"
    "    except Exception as error:\n"
    "        line = max(getattr(error, 'lineno', None) or 1, 1)\n"
    "        cause = getattr(error, 'msg', None) or str(error) or type(error).__name__\n"
    "        version = sys.version_info[:2]\n"
    "        answer = '%d %.500s (Python %d.%d)' % (line, ' '.join(cause.split()), *version)\n"
    "    os.write(1, b'\\n" ANSWER_MARK "%d %s\\n' % (place, answer.encode('utf-8', 'replace')))\n"
    "for other in range(1, 0 if worker else workers):\n"
    "    os.wait()\n";

static bool read_answers(Arena *arena, const char *output, CompilationList texts)
{
    size_t answered = 0;

    for (const char *answer; (answer = strstr(output, "\n" ANSWER_MARK)); answered++) {
        char *cause = NULL;
        size_t place = strtoul(answer + sizeof ANSWER_MARK, &cause, 10);
        if (place >= texts.count)
            return false;
        Compilation *text = &texts.items[place];
        text->line = (int)strtol(cause, &cause, 10);
        cause += strspn(cause, " ");
        output = strchrnul(cause, '\n');
        text->problem = text->line ? text_slice(arena, cause, (size_t)(output - cause)) : NULL;
    }
    return answered == texts.count;
}

static Process checker_process(Arena *arena, Compiler compiler, CompilationList texts)
{
    /* Isolated, so that no module of the project, such as a sitecustomize.py, gets to run. */
    const char *const words[] = {compiler.python, "-I", "-S", "-W", "ignore", "-c", CHECKER};
    Buffer input = {.arena = arena};
    Process process = {.timeout = 600};

    for (size_t i = 0; i < COUNT_OF(words); i++)
        vec_push(arena, &process.argv, words[i]);
    vec_each(text, texts)
        input.capacity += text->raw.size + sizeof "18446744073709551615\n";
    input.data = arena_alloc(arena, input.capacity);
    vec_each(text, texts) {
        buffer_printf(&input, "%zu\n", text->raw.size);
        buffer_add(&input, text->raw.data, text->raw.size);
    }
    size_t workers = 1 + input.size / BYTES_PER_WORKER, most = parallel_width(compiler.threads);
    vec_push(arena, &process.argv, text_format(arena, "%zu", workers < most ? workers : most));
    process.input = buffer_bytes(&input);
    return process;
}

static bool ask(Arena *arena, Arena *scratch, Compiler compiler, CompilationList texts,
                Error *error)
{
    Process process = checker_process(scratch, compiler, texts);
    ProcessResult result;

    if (!process_run(scratch, &process, &result, error))
        return !interrupt_pending() &&
               fail(error, "%s. Python is needed to check syntax: name one with --python PATH",
                    error->message);
    if (result.status != 0 || !result.out.size || !read_answers(arena, result.out.data, texts))
        return fail(error,
                    "%s did not check the syntax as Python 3 would (exit status %d): name an "
                    "interpreter with --python PATH\n%.1000s",
                    compiler.python, result.status, result.err.size ? result.err.data : "");
    return true;
}

bool compile_all(Arena *arena, Compiler compiler, CompilationList texts, Error *error)
{
    if (!texts.count)
        return true;
    Arena *scratch = arena_new();
    bool answered = ask(arena, scratch, compiler, texts, error);
    arena_free(scratch);
    return answered;
}
