#include "cli/reports/json.h"

#include "cli/reports/rewrite/advice.h"
#include "cli/reports/rewrite/port.h"
#include "cli/reports/rewrite/time.h"
#include "cli/reports/terminal.h"
#include "cli/reports/verify/backend.h"
#include "cli/reports/verify/growth.h"
#include "recipes/registry.h"

static const char *const DROP_CAUSES[] = {
    [DROP_DIFFERENT] = "different",
    [DROP_TOO_COSTLY] = "too_costly",
    [DROP_INCONCLUSIVE] = "inconclusive",
    [DROP_INVALID] = "invalid",
    [DROP_SLOWER] = "slower",
};

static const char *const SKIP_CAUSES[] = {
    [SKIP_UNPARSABLE] = "unparsable",
    [SKIP_UNCOMMITTED] = "uncommitted",
    [SKIP_UNWRITABLE] = "unwritable",
    [SKIP_OUTSIDE] = "outside",
};

static void set(json_t *object, const char *key, json_t *value)
{
    (void)json_object_set_new(object, key, value);
}

static void set_text(json_t *object, const char *key, const char *text)
{
    set(object, key, json_of_text(text));
}

/* A new object at the end of the array, which owns it. */
static json_t *append_object(json_t *array)
{
    json_t *object = json_object();

    (void)json_array_append_new(array, object);
    return object;
}

static json_t *conditions_of(const Site *site)
{
    json_t *array = json_array();

    vec_each(condition, site->conditions) {
        json_t *object = append_object(array);
        set_text(object, "sentence", condition->sentence);
        set_text(object, "evidence", evidence_name(condition->evidence, site->applied));
        set_text(object, "detail", condition->detail);
        set(object, "observable", json_boolean(condition->observable));
        set(object, "guarded", json_boolean(condition->is_guarded));
    }
    return array;
}

static void set_place(json_t *object, const SourceFile *file, int line)
{
    Place place = source_place(file, line);

    set_text(object, "path", file->shown);
    set(object, "line", json_integer(place.line));
    set(object, "cell", place.cell ? json_integer(place.cell) : json_null());
}

static void add_sites(json_t *array, const TimeSpent *time, EntryList entries, const char *status)
{
    vec_each(entry, entries) {
        const Site *site = entry->site;
        const char *outcome = entry->result ? outcome_name(entry->result->outcome) : NULL;
        const char *reason = entry->result ? entry->result->reason : NULL;
        json_t *object = append_object(array);
        set_place(object, entry->file, site->line);
        set_text(object, "recipe", recipe_info(site->recipe)->name);
        set_text(object, "summary", site->summary);
        set_text(object, "status", status);
        set_text(object, "evidence", evidence_name(site->evidence, site->applied));
        set_text(object, "guard", site->guard);
        set(object, "verified", json_boolean(entry_is_verified(entry)));
        set_text(object, "result", entry->drop ? DROP_CAUSES[entry->drop->cause] : outcome);
        set_text(object, "reason", entry->drop ? entry->drop->reason : reason);
        set(object, "needs_check_every", json_boolean(site->needs_flag));
        set(object, "share", time ? json_real(entry->seconds / time->before.seconds) : json_null());
        set(object, "conditions", conditions_of(site));
    }
}

static json_t *sites_of(const Report *report)
{
    json_t *array = json_array();

    add_sites(array, report->time, report->rewritten, "rewritten");
    add_sites(array, report->time, report->dropped, "dropped");
    add_sites(array, report->time, report->declined, "declined");
    return array;
}

static json_t *hottest_loop_of(const Report *report)
{
    const SlowestLoop *left = &report->time->left;

    if (!left->file)
        return json_null();
    json_t *object = json_object();
    set_place(object, left->file, left->line);
    set(object, "seconds", json_real(left->seconds));
    set(object, "share", json_real(left->share));
    set_text(object, "obstacle", hottest_loop_obstacle(report, false));
    return object;
}

static json_t *time_of(const Report *report)
{
    if (!report->time)
        return json_null();
    double gain = time_gain(report);
    return json_pack("{s:f, s:o, s:o}", "rewritten_share", report->time->rewritten_share, "gain",
                     gain > 0 ? json_real(gain) : json_null(), "hottest_loop_left",
                     hottest_loop_of(report));
}

static json_t *cost_of(Cost cost)
{
    if (!cost.runs)
        return json_null();
    return json_pack("{s:f, s:f, s:f, s:i, s:I}", "seconds", cost.seconds, "fastest", cost.fastest,
                     "slowest", cost.slowest, "runs", cost.runs, "peak_bytes",
                     (json_int_t)cost.peak_bytes);
}

static json_t *passes_of(const Verdict *verdict)
{
    json_t *array = json_array();

    vec_each(loop, verdict->passes) {
        json_t *object = append_object(array);
        set_text(object, "place", loop->place);
        set(object, "before", json_integer(loop->before));
        set(object, "after", json_integer(loop->after));
    }
    return array;
}

static void add_verdict(json_t *object, const Verdict *verdict)
{
    set_text(object, "backend", verdict->backend);
    set_text(object, "explanation", verdict->explanation);
    set(object, "left_out", json_of_list(verdict->left_out));
    set(object, "noise",
        json_pack("{s:o, s:o}", "result", json_of_text(verdict->noise), "explanation",
                  json_of_text(verdict->noise_text)));
    set(object, "cost",
        json_pack("{s:s, s:o, s:o, s:o, s:o}", "measured_on", "CPU", "before",
                  cost_of(verdict->before), "after", cost_of(verdict->after), "passes",
                  passes_of(verdict), "excess", json_of_text(verdict->too_costly)));
    verdict_add_backend_json(object, verdict);
}

static json_t *verdict_object(const Verdict *verdict, Outcome outcome)
{
    if (!verdict)
        return json_null();
    json_t *object = json_object();
    set_text(object, "result", outcome_name(outcome));
    add_verdict(object, verdict);
    return object;
}

/* Of the text that is written, which for a port must have run on its target. */
static json_t *verification_of(const Report *report)
{
    const Port *port = report->port;

    if (!port || port->status == PORT_NOT_NEEDED)
        return verdict_object(report->verdict, report->outcome);
    return verdict_object(port->on_target, port_outcome(port));
}

static json_t *leftovers_of(const Port *port)
{
    json_t *array = json_array();

    vec_each(left, port->left) {
        json_t *object = append_object(array);
        set_place(object, left->file, left->line);
        set_text(object, "task", left->task);
        set(object, "needs", json_of_list(left->reasons));
    }
    return array;
}

static json_t *port_of(const Report *report)
{
    const Port *port = report->port;

    if (!port)
        return json_null();
    json_t *object = json_object();
    set_text(object, "status", port_status_name(port->status));
    set(object, "verified", json_boolean(port->status == PORT_VERIFIED));
    set(object, "written", json_boolean(port->sites && !port->withheld));
    set_text(object, "summary", port_sentence(report));
    set(object, "details", json_of_list(port_details(report)));
    set(object, "left", leftovers_of(port));
    set(object, "before",
        verdict_object(port->on_numpy, port->on_numpy ? port->on_numpy->outcome : INCONCLUSIVE));
    return object;
}

static json_t *changed_files_of(const Report *report)
{
    json_t *array = json_array();

    vec_each(plan, report->draft->plans)
        if (plan->plan.stages.count)
            (void)json_array_append_new(array, json_of_text(plan->file->shown));
    return array;
}

static json_t *skipped_files_of(const Job *job)
{
    json_t *array = json_array();

    vec_each(skip, job->skips) {
        json_t *object = append_object(array);
        set_text(object, "path", skip->file->shown);
        set_text(object, "cause", SKIP_CAUSES[skip->kind]);
        set_text(object, "message", skip->message);
    }
    return array;
}

static json_t *commits_of(const Report *report)
{
    json_t *array = json_array();

    for (size_t i = 0; i < report->series.commits.count; i++) {
        json_t *object = append_object(array);
        set_text(object, "id", report->series.commits.items[i].id);
        set_text(object, "recipe", recipe_info(report->series.recipes.items[i])->name);
    }
    return array;
}

static json_t *notes_of(const Report *report)
{
    const StringList lists[] = {report->options->notes, report->job->notes, report->notes};
    json_t *array = json_array();

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        vec_each(note, lists[i])
            (void)json_array_append_new(array, json_of_text(*note));
    }
    return array;
}

static json_t *advice_of(const Report *report)
{
    AdviceList list = advice_for(report);
    json_t *array = json_array();

    vec_each(advice, list) {
        json_t *object = append_object(array);
        set_text(object, "purpose", advice->purpose);
        set_text(object, "command", advice->command);
    }
    return array;
}

/* A patch for a file in another encoding is not text that JSON can hold, and a mended one would
 * not apply. */
static json_t *patch_of(const Report *report)
{
    json_t *patch = json_stringn(report->patch.data, report->patch.size);

    if (patch)
        return patch;
    terminal_warning("the patch is not UTF-8, so only --format text can give it");
    return json_null();
}

void report_print_json(const Report *report)
{
    const Job *job = report->job;
    json_t *result = terminal_json_result();

    set_text(result, "target", target_name(report->options->target));
    set_text(result, "run",
             job->run.kind == RUN_NONE ? NULL : run_description(report->arena, &job->run));
    set(result, "verification", verification_of(report));
    set(result, "time", time_of(report));
    set(result, "port", port_of(report));
    set(result, "changed_files", changed_files_of(report));
    set(result, "skipped_files", skipped_files_of(job));
    set(result, "sites", sites_of(report));
    if (report->options->command == COMMAND_DIFF) {
        set(result, "patch", patch_of(report));
    } else {
        set_text(result, "branch", report->branch);
        set(result, "commits", commits_of(report));
    }
    set(result, "notes", notes_of(report));
    set(result, "next", advice_of(report));
    terminal_print_json(result);
}

static json_t *integers_of(IntegerList list)
{
    json_t *array = json_array();

    vec_each(integer, list)
        (void)json_array_append_new(array, json_integer(*integer));
    return array;
}

static json_t *changes_of(const Verdict *verdict)
{
    json_t *array = json_array();

    vec_each(change, verdict->changes) {
        json_t *object = append_object(array);
        set_text(object, "path", change->path);
        set(object, "line", json_integer(change->line));
        set(object, "cell", change->cell ? json_integer(change->cell) : json_null());
        set_text(object, "function", *change->function ? change->function : NULL);
        set(object, "removal", json_boolean(change->removal));
        set_text(object, "result", outcome_name(change->outcome));
        set_text(object, "reason", change->reason);
        set(object, "lines_run", integers_of(change->ran));
        set(object, "lines_not_run", integers_of(change->missed));
    }
    return array;
}

static json_t *difference_of(const Review *review)
{
    const Difference *difference = &review->verdict.difference;

    if (review->verdict.outcome != DIFFERENT)
        return json_null();
    json_t *object = json_object();
    set_text(object, "place", difference->place);
    set_text(object, "context", difference->context);
    set_text(object, "variable", difference->variable);
    set_text(object, "index", difference->index);
    set_text(object, "before", difference->before);
    set_text(object, "after", difference->after);
    set(object, "differing", difference->total ? json_integer(difference->count) : json_null());
    set(object, "elements", difference->total ? json_integer(difference->total) : json_null());
    set(object, "growth", growth_json(&difference->growth));
    set_text(object, "reproduce", review->command);
    return object;
}

void review_print_json(const Review *review)
{
    json_t *result = terminal_json_result();

    set_text(result, "before", review->before);
    set_text(result, "after", review->after);
    set_text(result, "run", run_description(review->arena, &review->run));
    set_text(result, "result", outcome_name(review->verdict.outcome));
    add_verdict(result, &review->verdict);
    set(result, "changes", changes_of(&review->verdict));
    set(result, "difference", difference_of(review));
    set(result, "notes", json_of_list(review->notes));
    terminal_print_json(result);
}
