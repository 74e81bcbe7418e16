#include "cli/reports/check/machine.h"
#include "cli/reports/terminal.h"
#include "rewrite/library/target.h"

#include <math.h>

/* Null for what is not known, which is negative. */
static json_t *json_of_real(double value)
{
    return value < 0 ? json_null() : json_real(value);
}

/* Null for what is not known, which is zero. */
static json_t *json_of_amount(double value)
{
    if (value <= 0 || !isfinite(value))
        return json_null();
    return value < (double)INT64_MAX ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *json_of_fix(const Finding *finding)
{
    Fix fix = finding->fix;

    return json_pack("{s:s, s:s?, s:s?, s:o}", "fixable", fixable_name(fix.how), "recipe",
                     fix.recipe, "flag", fix.flag, "note", json_of_text(fix.note));
}

static json_t *json_of_item(Arena *scratch, const Inspection *self, const Item *item)
{
    const Finding *finding = item->finding;
    Position at = item_position(scratch, item);
    Place place = source_place(item->file, at.line);
    double share = item_share(self, item);

    return json_pack(
        "{s:s, s:s, s:s, s:o, s:o, s:i, s:i, s:i, s:i, s:o, s:o, s:s, s:s?, s:o, s:b, s:b, s:b, "
        "s:o, s:o, s:o, s:o}",
        "code", finding->rule->code, "name", finding->rule->name, "class",
        rule_class_name(finding->class), "path", json_of_text(item->file->shown), "cell",
        json_of_amount(place.cell), "line", place.line, "column", at.column, "end_line",
        source_place(item->file, at.end_line).line, "end_column", at.end_column, "message",
        json_of_text(finding->message), "source",
        json_of_text(source_line(scratch, item->file, at.line)), "why", finding->rule->why,
        "advice", finding->rule->advice, "api", json_of_text(finding->api), "missing",
        finding->is_gap, "hot", finding->hot, "observed", finding->observed, "fix",
        json_of_fix(finding), "seconds", json_of_real(share < 0 ? -1 : item->seconds), "time_share",
        json_of_real(share), "rank", json_of_amount((double)item->rank));
}

static json_t *json_of_scaling(const Inspection *self)
{
    json_t *counts = json_object();

    for (size_t i = 0; i < rule_count(); i++) {
        json_int_t count = 0;
        vec_each(item, self->scaling)
            count += item->finding->rule == rule_info(i);
        if (count)
            (void)json_object_set_new(counts, rule_info(i)->code, json_integer(count));
    }
    return counts;
}

static json_t *json_of_gates(const Judgement *judgement)
{
    json_t *list = json_array();

    for (int i = 0; i < GATE_COUNT; i++) {
        Gate gate = judgement->gates[i];
        (void)json_array_append_new(
            list, json_pack("{s:i, s:s, s:s, s:o}", "gate", i + 1, "name", gate.name, "status",
                            gate_status_name(gate.status), "reason", json_of_text(gate.reason)));
    }
    return list;
}

static json_t *json_of_size(const Inspection *self)
{
    const Judgement *judgement = &self->judgement;
    const Sizes *sizes = &self->tally.sizes;
    json_t *loads = json_array();

    vec_each(load, judgement->loads)
        (void)json_array_append_new(
            loads, json_pack("{s:o, s:o, s:o, s:s}", "gpus", json_of_amount(load->gpus), "elements",
                             json_of_amount(load->elements), "bytes", json_of_amount(load->bytes),
                             "outlook", load->outlook));
    return json_pack("{s:o, s:s, s:o, s:o, s:o}", "elements", json_of_amount(judgement->elements),
                     "from", size_source_name(judgement->size_source), "in_source",
                     json_of_amount(sizes->written.elements), "measured",
                     json_of_amount(sizes->measured.elements), "per_gpu", loads);
}

static json_t *json_of_work(const Judgement *judgement)
{
    json_t *shares = json_object();

    for (WorkKind work = 0; work < WORK_COUNT; work++)
        if (judgement->shares[work] > 0)
            (void)json_object_set_new(shares, work_info(work)->id,
                                      json_real(judgement->shares[work]));
    return json_pack("{s:b, s:o}", "measured", judgement->is_timed, "shares", shares);
}

static json_t *json_of_time(const Inspection *self)
{
    if (!inspection_has_run(self))
        return json_null();
    return json_pack("{s:f, s:I, s:o}", "seconds", self->profile.seconds, "samples",
                     (json_int_t)self->profile.samples, "array_share",
                     json_of_real(self->judgement.array_share));
}

static json_t *json_of_modules(const Inspection *self)
{
    json_t *list = json_array();

    vec_each(module, self->modules) {
        if (module->is_aside)
            continue;
        const Tally *tally = &module->survey.tally;
        (void)json_array_append_new(
            list, json_pack("{s:o, s:s, s:o, s:b, s:I, s:I, s:I, s:I}", "path",
                            json_of_text(module->file->shown), "verdict",
                            readiness_name(module->judgement.verdict), "reason",
                            json_of_text(module->judgement.verdict_reason), "has_arrays",
                            tally_has_arrays(tally), "blockers", (json_int_t)tally->blockers,
                            "hot_blockers", (json_int_t)tally->hot_blockers, "refactors",
                            (json_int_t)tally->refactors + (json_int_t)tally->mended_gaps, "gaps",
                            (json_int_t)tally->gaps));
    }
    return list;
}

static json_t *json_of_skips(const Job *job)
{
    json_t *list = json_array();

    vec_each(skip, job->skips)
        (void)json_array_append_new(
            list, json_pack("{s:o, s:o, s:s}", "path", json_of_text(skip->file->shown), "message",
                            json_of_text(skip->message), "cause",
                            skip->kind == SKIP_OUTSIDE ? "outside" : "unparsable"));
    return list;
}

static json_t *json_of_steps(NextSteps steps)
{
    json_t *list = json_array();

    vec_each(step, steps)
        (void)json_array_append_new(list,
                                    json_pack("{s:o, s:o}", "purpose", json_of_text(step->purpose),
                                              "command", json_of_text(step->command)));
    return list;
}

void inspection_print_json(const Inspection *self, const Options *options)
{
    const Judgement *judgement = &self->judgement;
    Target target = self->settings.premises.target;
    const struct {
        const char *name;
        json_t *value;
    } fields[] = {
        {"target", json_string(target_name(target))},
        {"target_version", json_of_text(runtime_version(target))},
        {"run",
         json_of_text(inspection_has_run(self) ? run_description(self->arena, &self->job->run)
                                               : NULL)},
        {"verdict", json_string(readiness_name(judgement->verdict))},
        {"reason", json_of_text(judgement->verdict_reason)},
        {"advice", json_string(course_name(judgement->course))},
        {"advice_reason", json_of_text(judgement->course_reason)},
        {"findings", json_array()},
        {"scales", json_of_scaling(self)},
        {"suppressed", json_integer((json_int_t)self->suppressed)},
        {"gates", json_of_gates(judgement)},
        {"defaults", json_of_list(judgement->defaults)},
        {"size", json_of_size(self)},
        {"work", json_of_work(judgement)},
        {"time", json_of_time(self)},
        {"modules", json_of_modules(self)},
        {"skipped_files", json_of_skips(self->job)},
        {"notes", json_of_list(self->job->notes)},
        {"next", json_of_steps(next_steps(self, options))},
    };
    json_t *result = terminal_json_result();

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        (void)json_object_set_new(result, fields[i].name, fields[i].value);
    print_json_with_items(self, result, "findings", json_of_item);
}
