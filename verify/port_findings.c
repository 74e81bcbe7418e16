#include "verify/port_findings.h"

#include "rewrite/syntax/cells.h"
#include "verify/notebooks.h"

#include <string.h>

/* The probe gives a line of the text that ran, which for a notebook is a script. */
static bool fill_in(const Comparison *comparison, Quote *quote)
{
    Verifier *verifier = comparison->verifier;
    Arena *arena = arena_new();
    Bytes text = version_read(arena, comparison->changed, quote->path);
    bool is_read =
        notebook_as_script(arena, &verifier->options, quote->path, &text, comparison->error);
    const char *line = is_read && text.data ? text_line(arena, text.data, quote->line) : "";

    quote->source = text_copy(verifier->arena, line + strspn(line, " \t"));
    if (is_read && text.data && path_is_notebook(quote->path)) {
        Place place = script_place(text, quote->line);
        quote->cell = place.cell;
        quote->line = place.line;
    }
    arena_free(arena);
    return is_read;
}

static bool add_hot_loop(const Comparison *comparison, Verdict *verdict)
{
    HotLoop *loop = &verdict->hot_loop;

    *loop = ledger_hot_loop(comparison->verifier->arena, &comparison->after->ledger);
    vec_each(line, loop->lines)
        if (!fill_in(comparison, &line->quote))
            return false;
    return !loop->steps || fill_in(comparison, &loop->header);
}

static void add_uncaught(Arena *arena, const Run *run, FailureList *failures)
{
    Remark raised = run->raised;

    if (raised.path)
        failures_add(arena, failures,
                     (Failure){{.path = raised.path, .line = raised.line}, raised.message, false});
}

static bool has_unrecovered(FailureList failures)
{
    vec_each(failure, failures)
        if (!failure->is_recovered)
            return true;
    return false;
}

static bool add_failures(const Comparison *comparison, Verdict *verdict)
{
    Arena *arena = comparison->verifier->arena;
    RunRequest request = {.activity = "running the new code again, to find every failure",
                          .version = comparison->changed,
                          .placement = &comparison->new_placement,
                          .recovers = true,
                          .timeout = comparison_patience(comparison)};
    const Run *run = runner_run(comparison->verifier, &request, comparison->error);

    if (!run)
        return false;
    run_discard(run);
    verdict->failures = run->failures;
    /* A crash leaves the probe no time to report it. */
    if (run->failure && !has_unrecovered(verdict->failures))
        add_uncaught(arena, run, &verdict->failures);
    if (!verdict->failures.count)
        add_uncaught(arena, comparison->after, &verdict->failures);
    verdict->may_fail_elsewhere = run->failure || has_unrecovered(verdict->failures);
    vec_each(failure, verdict->failures)
        if (!fill_in(comparison, &failure->quote))
            return false;
    return true;
}

bool port_findings_add(const Comparison *comparison, Verdict *verdict)
{
    const Run *after = comparison->after;

    if (!comparison_is_of_port(comparison) || after->timed_out)
        return true;
    return after->failure ? add_failures(comparison, verdict) : add_hot_loop(comparison, verdict);
}
