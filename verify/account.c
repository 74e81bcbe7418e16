#include "verify/account.h"

static void add_work(Work *work, const json_t *event)
{
    work->counted = true;
    work->operations += (int64_t)field_number(event, "operations");
    work->allocations += (int64_t)field_number(event, "allocations");
    work->allocated_bytes += (int64_t)field_number(event, "allocated_bytes");
    work->syncs += (int64_t)field_number(event, "syncs");
}

static void add_kernels(Arena *arena, Kernels *kernels, const json_t *event)
{
    kernels->version = field_text(arena, event, "version");
    kernels->simulated = field_is_true(event, "simulated");
    kernels->launches += (int64_t)field_number(event, "launches");
    kernels->transfers += (int64_t)field_number(event, "transfers");
    kernels->seconds += field_number(event, "kernel_seconds");
}

static Remark remark_of(Arena *arena, const json_t *event, const char *key)
{
    return (Remark){field_text(arena, event, "path"), (int)field_number(event, "line"),
                    field_text(arena, event, key)};
}

/* Doctor reports a line again for each way of reaching it. */
static void add_finding(Arena *arena, Work *work, Remark finding)
{
    vec_each(known, work->doctor)
        if (known->line == finding.line && text_equal(known->path, finding.path) &&
            text_equal(known->message, finding.message))
            return;
    vec_push(arena, &work->doctor, finding);
}

static void add_failure(Arena *arena, FailureList *failures, const json_t *event)
{
    Remark remark = remark_of(arena, event, "message");

    failures_add(arena, failures,
                 (Failure){.quote = {.path = remark.path, .line = remark.line},
                           .message = remark.message,
                           .is_recovered = field_is_true(event, "recovered")});
}

static void note_installed(Run *run, StringList names)
{
    for (size_t i = 0; i < BACKEND_COUNT; i++)
        run->installed[i] |= list_contains(names, backend_package((Target)i));
}

void account_read_event(Arena *arena, const json_t *event, Run *run)
{
    const char *kind = json_string_value(json_object_get(event, "event"));

    if (text_equal(kind, "runtime")) {
        run->runtime = text_format(arena, "%s %s", field_text(arena, event, "name"),
                                   field_text(arena, event, "version"));
        run->processors = (int)field_number(event, "processors");
        run->gpus = (int)field_number(event, "gpus");
        run->stand_in = field_is_true(event, "stand_in");
        run->ranks = (int)field_number(event, "ranks");
    } else if (text_equal(kind, "work")) {
        add_work(&run->work, event);
    } else if (text_equal(kind, "numba")) {
        add_kernels(arena, &run->kernels, event);
    } else if (text_equal(kind, "kernel")) {
        run->compiler = field_text(arena, event, "version");
        run->has_compiled |= field_is_true(event, "is_new");
    } else if (text_equal(kind, "fallback")) {
        vec_push(arena, &run->fallbacks, remark_of(arena, event, "message"));
    } else if (text_equal(kind, "doctor")) {
        add_finding(arena, &run->work, remark_of(arena, event, "description"));
    } else if (text_equal(kind, "raised") && !run->raised.path) {
        run->raised = remark_of(arena, event, "message");
    } else if (text_equal(kind, "traffic")) {
        ledger_add(arena, &run->ledger, event);
    } else if (text_equal(kind, "failing line")) {
        add_failure(arena, &run->failures, event);
    } else if (text_equal(kind, "installed")) {
        note_installed(run, field_texts(arena, event, "backends"));
    }
    run->device_draws |= text_equal(kind, "device draws");
}

bool account_is_ordered(const Run *run)
{
    /* Numba's simulator runs a block's threads side by side too. */
    return run->processors <= 1 && !run->gpus && !run->stand_in && !run->kernels.launches;
}

const char *account_backend(Arena *arena, const Run *run)
{
    int count = run->gpus ? run->gpus : run->processors;

    if (!run->runtime)
        return run->numpy ? text_format(arena, "NumPy %s", run->numpy) : NULL;
    if (run->stand_in)
        return text_format(arena, "%s (a stand-in device)", run->runtime);
    return text_format(arena, "%s (%d %s%s%s)", run->runtime, count, run->gpus ? "GPU" : "CPU",
                       count == 1 ? "" : "s",
                       run->ranks > 1 ? text_format(arena, " in %d ranks", run->ranks) : "");
}

const char *account_with_numba(Arena *arena, const char *backend, const Run *run)
{
    if (!run->kernels.version)
        return run->compiler ? text_format(arena, "%s and Numba %s", backend, run->compiler)
                             : backend;
    return text_format(arena, "%s and Numba %s (%s)", backend, run->kernels.version,
                       run->kernels.simulated ? "its CUDA simulator" : "GPU");
}
