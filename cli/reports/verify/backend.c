#include "cli/reports/verify/backend.h"

#include "cli/reports/rewrite/report.h"
#include "cli/reports/verify/failures.h"
#include "cli/reports/verify/reproducibility.h"
#include "cli/reports/verify/traffic.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void backend_evidence(Arena *arena, const Verdict *verdict, StringList *lines)
{
    Reference reference = verdict->reference;
    Remark obstacle = verdict->obstacle;

    if (verdict->across)
        vec_push(arena, lines,
                 obstacle.path
                     ? text_format(arena,
                                   "the original ran on NumPy, as it fails on the backend "
                                   "at %s:%d: %s",
                                   obstacle.path, obstacle.line, obstacle.message)
                     : "the original ran on NumPy");
    if (reference.result)
        vec_push(arena, lines,
                 text_format(arena, "the new code against the original on %s: %s%s%s",
                             reference.backend, reference.result,
                             *reference.explanation ? "; " : "", reference.explanation));
    StringList rules = reproducibility_lines(arena, &verdict->rules);
    vec_each(line, rules)
        vec_push(arena, lines, *line);
}

TallyList backend_tallies(Arena *arena, const Verdict *verdict)
{
    Work before = verdict->work_before, after = verdict->work_after;
    Kernels old = verdict->kernels_before, now = verdict->kernels_after;
    const Tally work[] = {
        {"array operations", before.counted, before.operations, after.operations},
        {"allocations", before.counted, before.allocations, after.allocations},
        {"host syncs", before.counted, before.syncs, after.syncs},
    };
    const Tally kernels[] = {
        {"kernel launches", true, old.launches, now.launches},
        {"transfers", true, old.transfers, now.transfers},
        {"microseconds in kernels", true, llround(old.seconds * 1e6), llround(now.seconds * 1e6)},
    };
    TallyList tallies = {0};

    for (size_t i = 0; after.counted && i < COUNT_OF(work); i++)
        vec_push(arena, &tallies, work[i]);
    for (size_t i = 0; now.version && i < COUNT_OF(kernels) - now.simulated; i++)
        vec_push(arena, &tallies, kernels[i]);
    return tallies;
}

void backend_costs(Arena *arena, const Verdict *verdict, StringList *lines)
{
    TallyList tallies = backend_tallies(arena, verdict);

    vec_each(tally, tallies)
        vec_push(arena, lines,
                 tally->has_before ? text_format(arena, "%s: %" PRId64 " before, %" PRId64 " after",
                                                 tally->name, tally->before, tally->after)
                                   : text_format(arena, "%s in the new code: %" PRId64, tally->name,
                                                 tally->after));
}

/* "47, 51": the lines of its file that got the same message. NULL for any but the first of them. */
static const char *lines_alike(Arena *arena, RemarkList findings, size_t place)
{
    Remark own = findings.items[place];
    StringList numbers = {0};

    for (size_t i = 0; i < findings.count; i++) {
        Remark other = findings.items[i];
        if (!text_equal(other.path, own.path) || !text_equal(other.message, own.message))
            continue;
        if (i < place)
            return NULL;
        vec_push(arena, &numbers, text_format(arena, "%d", other.line));
    }
    return text_join(arena, numbers, ", ");
}

StringList doctor_lines(Arena *arena, const Verdict *verdict)
{
    size_t before = verdict->work_before.doctor.count, after = verdict->work_after.doctor.count;
    StringList lines = {0};

    if (before && verdict->work_after.counted)
        vec_push(arena, &lines,
                 text_format(arena, "cuPyNumeric Doctor: %s before, %zu after",
                             counted(arena, before, "finding"), after));
    for (size_t i = 0; i < after; i++) {
        Remark finding = verdict->work_after.doctor.items[i];
        const char *numbers = lines_alike(arena, verdict->work_after.doctor, i);
        if (numbers)
            vec_push(arena, &lines,
                     text_format(arena, "cuPyNumeric Doctor, on the new code's %s:%s: %s",
                                 finding.path, numbers, finding.message));
    }
    return lines;
}

static json_t *remark_of(Remark remark)
{
    if (!remark.path)
        return json_null();
    return json_pack("{s:o, s:i, s:o}", "path", json_of_text(remark.path), "line", remark.line,
                     "message", json_of_text(remark.message));
}

static json_t *work_of(const Work *work)
{
    if (!work->counted)
        return json_null();
    json_t *doctor = json_array();
    vec_each(finding, work->doctor)
        (void)json_array_append_new(doctor, remark_of(*finding));
    return json_pack("{s:I, s:I, s:I, s:I, s:o}", "operations", (json_int_t)work->operations,
                     "allocations", (json_int_t)work->allocations, "allocated_bytes",
                     (json_int_t)work->allocated_bytes, "syncs", (json_int_t)work->syncs, "doctor",
                     doctor);
}

static json_t *kernels_of(Kernels kernels)
{
    if (!kernels.version)
        return json_null();
    return json_pack("{s:I, s:I, s:o}", "launches", (json_int_t)kernels.launches, "transfers",
                     (json_int_t)kernels.transfers, "seconds",
                     kernels.simulated ? json_null() : json_real(kernels.seconds));
}

static json_t *reference_of(Reference reference)
{
    if (!reference.result)
        return json_null();
    return json_pack("{s:s, s:s, s:o}", "backend", reference.backend, "result", reference.result,
                     "explanation", json_of_text(reference.explanation));
}

void verdict_add_backend_json(json_t *object, const Verdict *verdict)
{
    (void)json_object_update_new(
        object, json_pack("{s:b, s:o, s:o, s:{s:o, s:o}}", "original_on_numpy", verdict->across,
                          "reference", reference_of(verdict->reference), "failure",
                          remark_of(verdict->failure), "work", "before",
                          work_of(&verdict->work_before), "after", work_of(&verdict->work_after)));
    (void)json_object_set_new(object, "failures", failures_json(verdict));
    (void)json_object_set_new(object, "hot_loop", traffic_json(&verdict->hot_loop));
    (void)json_object_set_new(object, "reproducibility", reproducibility_json(&verdict->rules));
    (void)json_object_set_new(object, "kernels",
                              json_pack("{s:o, s:o}", "before", kernels_of(verdict->kernels_before),
                                        "after", kernels_of(verdict->kernels_after)));
    if (verdict->on_gpu)
        (void)json_object_set_new(json_object_get(object, "cost"), "measured_on",
                                  json_string("GPU"));
}
