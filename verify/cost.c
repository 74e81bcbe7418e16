#include "verify/cost.h"

#include <stdlib.h>

static const double MB = 1024 * 1024;
/* What a process pays for loading Numba, however small its arrays. `fix` weighs the time itself. */
static const double NUMBA_SECONDS = 2;
static const size_t NUMBA_BYTES = (size_t)256 << 20;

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
static const char *excess(Arena *arena, Cost before, Cost after, bool time_counts)
{
    double old_size = (double)before.peak_bytes / MB, new_size = (double)after.peak_bytes / MB;

    if (time_counts && after.fastest >= 1.5 * before.fastest &&
        after.fastest >= before.fastest + 0.2)
        return text_format(arena, "the RUN took %.2f s instead of %.2f s", after.fastest,
                           before.fastest);
    if (new_size >= 4 * old_size && new_size >= old_size + 64)
        return text_format(arena, "the RUN's peak memory was %.0f MB instead of %.0f MB", new_size,
                           old_size);
    return NULL;
}

/* The sides take turns, so that a drifting load meets both. */
static bool time_both(const Comparison *comparison, size_t count, Verdict *verdict)
{
    Verifier *verifier = comparison->verifier;
    const RunRequest requests[] = {
        {.activity = "timing the original",
         .version = &verifier->original,
         .placement = &comparison->old_placement},
        {.activity = "timing the new code",
         .version = comparison->changed,
         .placement = &comparison->new_placement,
         .timeout = comparison_patience(comparison)},
    };
    const Run **runs = arena_array(verifier->arena, const Run *, 2 * count);

    verifier->outlook.ahead.whole += 2 * (int)count;
    for (size_t i = 0; i < 2 * count; i++) {
        const Run *run = runner_run(verifier, &requests[i % 2], comparison->error);
        run_discard(run);
        if (!run || !run_check(run, "a repeat of the RUN", comparison->error))
            return false;
        runs[i % 2 * count + i / 2] = run;
    }
    verdict->before = cost_of(runs, count);
    verdict->after = cost_of(runs + count, count);
    return true;
}

/* On a RUN of a test's size, any backend is slower than NumPy. */
static const char *too_costly(const Comparison *comparison, const Verdict *verdict)
{
    const Verifier *verifier = comparison->verifier;
    Cost before = verdict->before;

    if (comparison->after->compiler && !comparison->before->compiler) {
        before.fastest += NUMBA_SECONDS;
        before.peak_bytes += NUMBA_BYTES;
    }
    if (comparison_is_across(comparison))
        return NULL;
    return excess(verifier->arena, before, verdict->after,
                  !verifier->options.prepares_for_gpu || verifier->options.backend != TARGET_NUMPY);
}

bool cost_measure(const Comparison *comparison, Verdict *verdict)
{
    const Run *before = comparison->before, *after = comparison->after;

    verdict->before = cost_of(&before, 1);
    if (after->failure)
        return true;
    verdict->after = cost_of(&after, 1);
    verdict->profile_before = before->profile;
    verdict->profile_after = after->profile;
    size_t repeats = (size_t)comparison->verifier->options.repeats;
    bool is_suspect = verdict->outcome != DIFFERENT && too_costly(comparison, verdict);
    if (!repeats && is_suspect &&
        !is_surely_slower(before->profile.seconds, after->profile.seconds))
        repeats = before->seconds < 1 ? 5 : 2; /* a short run is more easily disturbed */
    if (repeats && !time_both(comparison, repeats, verdict))
        return false;
    if (repeats || is_suspect)
        verdict->too_costly = too_costly(comparison, verdict);
    return true;
}
