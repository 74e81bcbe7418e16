#include "verify/judge/results.h"

#include "rewrite/library/target.h"
#include "verify/changes/kernels.h"
#include "verify/judge/wording.h"

/* The side whose statements stand for the change. */
static Side side_of(const SurveyedChange *change)
{
    return change->marks[SIDE_NEW].count ? SIDE_NEW : SIDE_OLD;
}

static bool has_reached(const Judge *self, Side side, const char *mark)
{
    return set_has(&judge_side(self, side)->reached, mark) ||
           (side == SIDE_NEW && list_contains(self->request.reached_uncompiled, mark));
}

/* "lines 3 and 7". Marks come in the order of the text. */
static const char *lines_of(const Judge *self, MarkList marks)
{
    StringSet lines = {0};

    vec_each(mark, marks)
        set_add(self->arena, &lines, text_format(self->arena, "%d", mark_line(mark->name)));
    return text_format(self->arena, "line%s %s", lines.list.count > 1 ? "s" : "",
                       say_list(self->arena, lines.list, 4));
}

static const char *line_of(const Judge *self, Mark mark)
{
    return lines_of(self, (MarkList){&mark, 1, 1});
}

static MarkList marks_with_event(const Judge *self, Side side, MarkList marks, const char *kind)
{
    MarkList found = {0};

    vec_each(mark, marks)
        if (saved_has_mark(judge_side(self, side), kind, mark->name))
            vec_push(self->arena, &found, *mark);
    return found;
}

static MarkList missed_marks(const Judge *self, const SurveyedChange *change, Side side)
{
    MarkList missed = {0};

    vec_each(mark, change->marks[side])
        if (!has_reached(self, side, mark->name))
            vec_push(self->arena, &missed, *mark);
    return missed;
}

SurveyedChangeList counted_changes(const Judge *self)
{
    bool spares_tests = !self->survey->is_listed && saved_has(self->old, "tests");
    SurveyedChangeList all = {0}, counted = {0};

    vec_each(change, self->survey->changes) {
        vec_push(self->arena, &all, change);
        if (!spares_tests || !belongs_to_tests(change->path))
            vec_push(self->arena, &counted, change);
    }
    return counted.count ? counted : all;
}

static const char *why_not_on_backend(const Judge *self, const SurveyedChange *change)
{
    Target backend = self->request.verifier->options.backend;
    EventList work = saved_events(self->new, "work");
    double operations = 0;

    if (backend == TARGET_NUMPY)
        return NULL;
    vec_each(event, work)
        operations += field_number(*event, "operations");
    if ((work.count && operations == 0) || !saved_has(self->new, "runtime"))
        return text_format(self->lasting, "the RUN gave %s nothing to do", runtime_name(backend));
    MarkList on_host = marks_with_event(self, SIDE_NEW, change->marks[SIDE_NEW], "on host");
    if (!on_host.count)
        return NULL;
    return text_format(self->lasting,
                       "%s worked on NumPy's arrays and not %s's; pass them through np.asarray "
                       "where they enter the program",
                       lines_of(self, on_host), runtime_name(backend));
}

static const char *why_it_cannot_be_seen(const Judge *self, const SurveyedChange *change)
{
    if (change->obstacle)
        return change->obstacle;
    if (!saved_has(self->new, "started"))
        return "the RUN started no Python 3.10 or later that reads PYTHONPATH, so no line was seen";
    if (change->is_compiled)
        return "it is in a compiled function, where lines cannot be seen to run";
    if (!change->marks[side_of(change)].count)
        return "no statement stands on its lines";
    for (int side = SIDE_NEW; side >= SIDE_OLD; side--) {
        MarkList missed = missed_marks(self, change, (Side)side);
        MarkList hidden = marks_with_event(self, (Side)side, missed, "overridden");
        if (hidden.count)
            return text_format(self->lasting, "--set replaced the value on %s",
                               line_of(self, hidden.items[0]));
    }
    return NULL;
}

static bool has_kernel(const SurveyedChange *change)
{
    vec_each(mark, change->marks[SIDE_NEW])
        if (is_in_kernel(mark->node))
            return true;
    return false;
}

/* What stands outside of its kernels takes their results, and is seen in the compiled run. */
static bool falls_back(const Judge *self, const SurveyedChange *change)
{
    MarkList missed = missed_marks(self, change, SIDE_NEW);
    bool misses_call = !self->request.new->compiler;

    vec_each(mark, missed)
        misses_call |= mark->is_statement && !is_in_kernel(mark->node);
    return misses_call && has_kernel(change);
}

const char *why_it_never_ran(const Judge *self, const SurveyedChange *change)
{
    const char *unseen = why_it_cannot_be_seen(self, change);
    /* `fix` names its sites by their lines in the original. */
    const char *text = self->survey->is_listed ? " of the new code" : "";
    MarkList missed = missed_marks(self, change, SIDE_NEW), statements = {0};

    if (unseen)
        return unseen;
    if (falls_back(self, change))
        return "its kernel never ran to its end as compiled code";
    vec_each(mark, missed)
        if (mark->is_statement)
            vec_push(self->arena, &statements, *mark);
    if (missed.count)
        return text_format(self->lasting, "%s%s%s never ran%s", statements.count ? "" : "part of ",
                           lines_of(self, statements.count ? statements : missed), text,
                           has_kernel(change) ? " in the run that was not compiled" : "");
    missed = missed_marks(self, change, SIDE_OLD);
    if (missed.count)
        return text_format(self->lasting, "%s of the original never ran", lines_of(self, missed));
    return why_not_on_backend(self, change);
}

static const char *not_repeated(const Judge *self, const StringSet *names)
{
    return text_format(self->lasting, "the original does not repeat itself: %s varied",
                       say_list(self->arena, names->list, 3));
}

const char *why_digits_fall_short(const Judge *self)
{
    const char *hidden = findings_rounded_away(&self->findings);

    return hidden ? text_format(self->lasting, "the output has too few digits to tell: %s", hidden)
                  : NULL;
}

const char *why_nothing_follows(const Judge *self)
{
    const Findings *findings = &self->findings;
    const Shown *shown = &self->witnesses.all;

    if (findings->unsteady.list.count)
        return not_repeated(self, &findings->unsteady);
    if (findings->doubt)
        return findings->doubt;
    if (witnesses_are_lost_in_nan(&self->witnesses))
        return "the results are nothing but NaN or infinity, which any code could give";
    /* Whole arrays that agree outweigh a doubt about a single number. */
    if (shapes_have_array(&shown->finite))
        return NULL;
    if (findings_rounded_away(findings))
        return why_digits_fall_short(self);
    if (findings->suspects.list.count)
        return not_repeated(self, &findings->suspects);
    return shown->telling ? NULL : "nothing was compared; return, print or save a result";
}

static bool cover(MarkList marks, int line)
{
    vec_each(mark, marks)
        if (mark->lines.first <= line && line <= mark->lines.last)
            return true;
    return false;
}

ChangeResult change_result(const Judge *self, const SurveyedChange *change, Outcome outcome,
                           const char *reason)
{
    Side side = side_of(change);
    MarkList marks = change->marks[side], missed = missed_marks(self, change, side);
    ChangeResult result = {.outcome = reason ? INCONCLUSIVE : outcome,
                           .reason = reason,
                           .path = change->path,
                           .function = change->function,
                           .line = change->line,
                           .fell_back = falls_back(self, change),
                           .removal = marks.count && side == SIDE_OLD};
    int first = INT32_MAX, last = 0;

    vec_each(mark, marks) {
        first = mark->lines.first < first ? mark->lines.first : first;
        last = mark->lines.last > last ? mark->lines.last : last;
    }
    for (int line = first; line <= last; line++) {
        IntegerList *list = cover(missed, line) ? &result.missed : &result.ran;
        if (cover(marks, line))
            vec_push(self->lasting, list, line);
    }
    return result;
}

static bool is_in_function(Arena *arena, const ChangeResult *result, const char *function)
{
    return text_equal(function_label(arena, result->path, result->function), function);
}

void doubt_changes(const Judge *self, Verdict *verdict, const char *function, const char *reason)
{
    __typeof__(verdict->changes) results = verdict->changes;
    bool has_own = false;

    vec_each(result, results)
        has_own |= is_in_function(self->arena, result, function);
    /* Earlier verdicts share the list. */
    verdict->changes = (__typeof__(results)){0};
    vec_each(result, results) {
        ChangeResult amended = *result;
        if (!amended.reason && (!has_own || is_in_function(self->arena, result, function))) {
            amended.outcome = INCONCLUSIVE;
            amended.reason = reason;
        }
        vec_push(self->lasting, &verdict->changes, amended);
    }
    verdict->outcome = INCONCLUSIVE;
}

static bool may_have_run(const Judge *self, const SurveyedChange *change)
{
    for (Side side = SIDE_OLD; side <= SIDE_NEW; side++)
        if (missed_marks(self, change, side).count < change->marks[side].count)
            return true;
    return change->is_compiled || has_kernel(change) || change->is_foreign ||
           (change->obstacle && !change->marks[side_of(change)].count);
}

void blame_changes(const Judge *self, Verdict *verdict)
{
    SurveyedChangeList changes = counted_changes(self);
    bool any_ran = false;

    vec_each(change, changes)
        any_ran |= may_have_run(self, *change);
    verdict->changes = (__typeof__(verdict->changes)){0};
    vec_each(change, changes) {
        bool is_cleared = any_ran && !may_have_run(self, *change);
        const char *reason = is_cleared ? why_it_never_ran(self, *change) : NULL;
        vec_push(self->lasting, &verdict->changes, change_result(self, *change, DIFFERENT, reason));
    }
}
