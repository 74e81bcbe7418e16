#include "verify/judge/sensitivity.h"

#include "verify/changes/nodes.h"
#include "verify/judge/advice.h"
#include "verify/judge/saved_run.h"

enum { WAY_NUDGE = 0, WAY_UP = 2, WAY_LAST = 3 };

/* Shares of a float: far beyond any tolerance, yet short of most bounds; and about a factor of 2.
 */
static const double SLIGHT = 0.01, GROSS = 0.9;

static const char *const RESPONSES[] = {"unseen", "open",    "unfit", "crashed",
                                        "blank",  "unmoved", "shown"};
static const char *const KINDS[] = {"expression", "comparison", "tie", "removed call"};

Sensitivity sensitivity_of(const Survey *survey, const Ruling *ruling)
{
    Sensitivity self = {survey->arena, survey, ruling, specimens_find(survey), NULL};

    self.progress = arena_array(survey->trees, Progress, self.specimens->all.count + 1);
    vec_each(specimen, self.specimens->all)
        self.progress[(*specimen)->number].way =
            (*specimen)->flags & MAY_BE_BOUND ? WAY_NUDGE : WAY_UP;
    return self;
}

Progress *sensitivity_progress(const Sensitivity *self, const Specimen *specimen)
{
    return &self->progress[specimen->number];
}

static bool proves_nothing(Response response)
{
    return response == RESPONSE_UNFIT || response == RESPONSE_CRASHED;
}

static bool is_unreported(const Progress *progress)
{
    return progress->response == RESPONSE_UNSEEN && !progress->held && !progress->failed;
}

/* NULL if it has shown, or if nothing around it can be disturbed either. */
static Specimen *unshown(const Sensitivity *self, Specimen *specimen)
{
    const Progress *progress = sensitivity_progress(self, specimen);

    if (specimen->kind == SPECIMEN_EXPRESSION && proves_nothing(progress->response))
        return specimen->outer ? unshown(self, specimen->outer) : NULL;
    bool has_both = progress->held && (progress->failed || specimen->kind == SPECIMEN_TIE);
    bool is_unseen = is_unreported(progress) && progress->is_confirmed;
    return progress->response == RESPONSE_SHOWN || has_both || is_unseen ? NULL : specimen;
}

static bool is_lost(const Sensitivity *self, SpecimenList specimens)
{
    vec_each(specimen, specimens) {
        const Specimen *left = unshown(self, *specimen);
        if (left &&
            (left->kind == SPECIMEN_REMOVED_CALL || sensitivity_progress(self, left)->is_confirmed))
            return true;
    }
    return false;
}

static SpecimenList specimens_of_result(const Sensitivity *self, size_t result)
{
    const Ruling *ruling = self->ruling;

    if (result >= ruling->counted.count || ruling->verdict.changes.items[result].reason)
        return (SpecimenList){0};
    return self->specimens->by_change[ruling->counted.items[result]];
}

static bool is_among(const Specimen *specimen, SpecimenList specimens)
{
    vec_each(other, specimens)
        if (*other == specimen)
            return true;
    return false;
}

SpecimenList sensitivity_unshown(const Sensitivity *self, Side side)
{
    SpecimenList found = {0};

    for (size_t i = 0; i < self->ruling->verdict.changes.count; i++) {
        SpecimenList specimens = specimens_of_result(self, i);
        if (is_lost(self, specimens))
            continue;
        vec_each(specimen, specimens) {
            Specimen *left = unshown(self, *specimen);
            if (left && left->side == side && !is_among(left, found))
                vec_push(self->survey->trees, &found, left);
        }
    }
    return found;
}

static json_t *json_of_specimen(const Sensitivity *self, const Specimen *specimen, bool is_due)
{
    Arena *arena = self->survey->trees;
    StringList parts = {0};

    vec_each(part, specimen->parts)
        vec_push(arena, &parts, mark_name(arena, *part));
    return json_pack(
        "{s:I, s:s, s:o, s:b, s:i, s:f, s:b, s:o}", "number", (json_int_t)specimen->number, "kind",
        KINDS[specimen->kind], "parts", json_of_paths(parts), "due", is_due, "way",
        sensitivity_progress(self, specimen)->way, "size",
        specimen->flags & FEEDS_TEST ? GROSS : SLIGHT, "moves_zeros",
        (specimen->flags & MOVES_ZEROS) != 0, "outer",
        specimen->outer ? json_integer((json_int_t)specimen->outer->number) : json_null());
}

json_t *sensitivity_plan(const Sensitivity *self, SpecimenList due, bool whole)
{
    const RunOptions *options = self->survey->request.options;
    json_t *specimens = json_array();
    SpecimenList all = {0};

    vec_each(first, due)
        for (Specimen *specimen = *first; specimen && !is_among(specimen, all);
             specimen = whole ? NULL : specimen->outer)
            vec_push(self->survey->trees, &all, specimen);
    vec_each(specimen, all)
        (void)json_array_append_new(specimens,
                                    json_of_specimen(self, *specimen, is_among(*specimen, due)));
    /* A run that blows up would still be finite where it was cut. */
    return json_pack("{s:o, s:b, s:b, s:O, s:f, s:f}", "specimens", specimens, "whole", whole,
                     "may_cut", !whole && !self->ruling->not_finite.count, "witnesses",
                     self->ruling->witnesses, "rtol", options->rtol > 0 ? options->rtol : 0.0,
                     "atol", options->atol > 0 ? options->atol : 0.0);
}

static void read_report(const Sensitivity *self, const json_t *event)
{
    size_t number = (size_t)field_number(event, "specimen");
    const char *result = json_string_value(json_object_get(event, "result"));

    if (number >= self->specimens->all.count)
        return;
    Progress *progress = &self->progress[number];
    progress->held |= text_equal(result, "true");
    progress->failed |= text_equal(result, "false");
    for (Response response = progress->response + 1; response <= RESPONSE_SHOWN; response++)
        if (text_equal(result, RESPONSES[response]))
            *progress = (Progress){.response = response, .way = (int)field_number(event, "way")};
}

void sensitivity_read(const Sensitivity *self, SpecimenList due, const Run *run)
{
    SavedRun *saved = saved_open(self->survey->trees, run);
    EventList reports = saved_events(saved, "tried");

    vec_each(event, reports)
        read_report(self, *event);
    saved_close(saved);
    /* Whether a part of a statement had to run is for the marks to say. */
    vec_each(first, due) {
        const Specimen *specimen = unshown(self, *first);
        Progress *progress = specimen ? sensitivity_progress(self, specimen) : NULL;
        if (!progress || !is_unreported(progress))
            continue;
        if (run->failure && specimen->kind == SPECIMEN_EXPRESSION)
            progress->response = RESPONSE_OPEN;
        else
            progress->is_confirmed = true;
    }
}

void sensitivity_note(const Sensitivity *self, const Specimen *specimen, Response response)
{
    Progress *progress = sensitivity_progress(self, specimen);
    bool is_open = progress->response == RESPONSE_OPEN;

    if (response == RESPONSE_CRASHED && is_open && progress->way < WAY_LAST) {
        progress->way++;
        return;
    }
    progress->is_confirmed = true;
    if (response == RESPONSE_SHOWN || is_open)
        progress->response = response;
    Progress *outer = specimen->outer ? sensitivity_progress(self, specimen->outer) : NULL;
    if (progress->response == RESPONSE_CRASHED && outer && outer->response == RESPONSE_UNSEEN)
        *outer = (Progress){.response = RESPONSE_OPEN, .way = outer->way};
}

void sensitivity_amend(const Sensitivity *self, Verdict *verdict)
{
    for (size_t i = 0; i < verdict->changes.count; i++) {
        SpecimenList specimens = specimens_of_result(self, i);
        bool has_certain = is_lost(self, specimens);
        vec_each(specimen, specimens) {
            const Specimen *left = unshown(self, *specimen);
            if (!left || (has_certain && !is_lost(self, (SpecimenList){specimen, 1, 1})))
                continue;
            verdict->changes.items[i].reason = advice_on(self, left);
            verdict->changes.items[i].outcome = verdict->outcome = INCONCLUSIVE;
            break;
        }
    }
}
