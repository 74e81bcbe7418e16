/* The probe's tasks, which run none of the user's code. */
#include "base/files.h"
#include "base/process.h"
#include "verify/output.h"
#include "verify/runner.h"
#include "verify/scratch.h"

json_t *runner_ask(Verifier *self, const char *task, const json_t *request, Error *error)
{
    Arena *arena = self->arena;
    const char *path = path_join(arena, self->scratch, "answer.json");
    const char *const words[] = {self->python,          "-B", "-X", "utf8", "-m",
                                 "numlift_probe.tasks", task, path};
    Process process = {.cwd = path_join(arena, self->scratch, "probe"),
                       .input = bytes_of(json_text(arena, request))};
    ProcessResult result;

    for (size_t i = 0; i < COUNT_OF(words); i++)
        vec_push(arena, &process.argv, words[i]);
    vec_push(arena, &process.environment, "PYTHONSAFEPATH");
    vec_push(arena, &process.environment, "NUMLIFT_PLAN");
    if (self->packages)
        vec_push(arena, &process.environment, text_format(arena, "PYTHONPATH=%s", self->packages));
    if (!process_run(arena, &process, &result, error)) {
        if (!interrupt_pending())
            error_set(error, "%s. Name a Python with --python PATH",
                      text_copy(arena, error->message));
        return NULL;
    }
    json_t *answer = result.status ? NULL : json_pooled(self->pool, json_load_file(path, 0, NULL));
    const char *refusal = field_text(arena, answer, "error");
    if (answer && !refusal)
        return answer;
    if (refusal)
        error_set(error, "%s", refusal);
    else if (output_tells_of_full_disk(result.err.data))
        (void)scratch_fail_full(self->scratch, error);
    else
        error_set(error,
                  "numlift's %s step failed under %s, which must be Python 3.10 or later:\n%s",
                  task, self->python, output_last_lines(arena, result.err.data));
    return NULL;
}
