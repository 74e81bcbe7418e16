#include "verify/cost.h"

#include <stdlib.h>

static const double MB = 1024 * 1024;

static int compare_times(const void *first, const void *second)
{
    double a = (*(const Run *const *)first)->seconds, b = (*(const Run *const *)second)->seconds;

    return (a > b) - (a < b);
}

static Cost cost_of(const Run **runs, size_t count)
{
    qsort((void *)runs, count, sizeof *runs, compare_times);
    Cost cost = {.seconds = (runs[(count - 1) / 2]->seconds + runs[count / 2]->seconds) / 2,
                 .fastest = runs[0]->seconds,
                 .slowest = runs[count - 1]->seconds,
                 .runs = (int)count};

    for (size_t i = 0; i < count; i++)
        if (runs[i]->peak_bytes > cost.peak_bytes)
            cost.peak_bytes = runs[i]->peak_bytes;
    return cost;
}

/* Other work on the machine only ever adds time, so the fastest runs decide. */
static const char *excess(Arena *arena, Cost before, Cost after)
{
    double old_size = (double)before.peak_bytes / MB, new_size = (double)after.peak_bytes / MB;

    if (after.fastest >= 1.5 * before.fastest && after.fastest >= before.fastest + 0.2)
        return text_format(arena, "the RUN took %.2f s instead of %.2f s", after.fastest,
                           before.fastest);
    if (new_size >= 4 * old_size && new_size >= old_size + 64)
        return text_format(arena, "the RUN's peak memory was %.0f MB instead of %.0f MB", new_size,
                           old_size);
    return NULL;
}

/* The sides take turns, so that a drifting load meets both. */
static bool time_both(Verifier *verifier, const Version *changed, size_t count, Verdict *verdict,
                      Error *error)
{
    const RunRequest requests[] = {
        {.activity = "timing the original", .version = &verifier->original},
        {.activity = "timing the new code",
         .version = changed,
         .timeout = runner_patience(verifier)},
    };
    const Run **runs = arena_array(verifier->arena, const Run *, 2 * count);

    for (size_t i = 0; i < 2 * count; i++) {
        const Run *run = runner_run(verifier, &requests[i % 2], error);
        run_discard(run);
        if (!run || !run_check(run, "a repeat of the RUN", error))
            return false;
        runs[i % 2 * count + i / 2] = run;
    }
    verdict->before = cost_of(runs, count);
    verdict->after = cost_of(runs + count, count);
    return true;
}

bool cost_measure(Verifier *verifier, const Version *changed, const Run *before, const Run *after,
                  Verdict *verdict, Error *error)
{
    verdict->before = cost_of(&before, 1);
    if (after->failure)
        return true;
    verdict->after = cost_of(&after, 1);
    size_t repeats = (size_t)verifier->options.repeats;
    if (!repeats && verdict->outcome != DIFFERENT &&
        excess(verifier->arena, verdict->before, verdict->after))
        repeats = 2;
    if (!repeats)
        return true;
    if (!time_both(verifier, changed, repeats, verdict, error))
        return false;
    verdict->too_costly = excess(verifier->arena, verdict->before, verdict->after);
    return true;
}
