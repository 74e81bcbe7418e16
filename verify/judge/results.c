#include "verify/judge/results.h"

#include "rewrite/library/target.h"
#include "verify/judge/wording.h"

/* The side whose statements stand for the change. */
static Side side_of(const SurveyedChange *change)
{
    return change->marks[SIDE_NEW].count ? SIDE_NEW : SIDE_OLD;
}

static bool has_reached(const Judge *self, Side side, const char *mark)
{
    return set_has(&judge_side(self, side)->reached, mark);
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

static bool is_never_read(const Judge *self, const Mark *mark)
{
    vec_each(reader, mark->readers)
        if (has_reached(self, SIDE_NEW, *reader))
            return false;
    return mark->readers.count > 0;
}

const char *why_it_never_ran(const Judge *self, const SurveyedChange *change)
{
    const char *unseen = why_it_cannot_be_seen(self, change);
    /* `fix` names its sites by their lines in the original. */
    const char *text = self->survey->is_listed ? " of the new code" : "";
    MarkList missed = missed_marks(self, change, SIDE_NEW), statements = {0};

    if (unseen)
        return unseen;
    vec_each(mark, missed)
        if (mark->is_statement)
            vec_push(self->arena, &statements, *mark);
    if (missed.count)
        return text_format(self->lasting, "%s%s%s never ran", statements.count ? "" : "part of ",
                           lines_of(self, statements.count ? statements : missed), text);
    vec_each(mark, change->marks[SIDE_NEW])
        if (is_never_read(self, mark))
            return text_format(self->lasting, "nothing that reads the value from %s ever ran",
                               line_of(self, *mark));
    missed = missed_marks(self, change, SIDE_OLD);
    if (missed.count)
        return text_format(self->lasting, "%s of the original never ran", lines_of(self, missed));
    return why_not_on_backend(self, change);
}

/* A copy or a boundary value may well be idle beside statements that do the work. So may the
 * conversions of a port. */
const char *why_it_was_idle(const Judge *self, const SurveyedChange *change)
{
    Side side = side_of(change);
    MarkList marks = change->marks[side], idle = {0};
    MarkList busy = marks_with_event(self, side, marks, "effect");
    MarkList once_idle = marks_with_event(self, side, marks, "no effect");

    vec_each(mark, once_idle)
        if (!mark_named(busy, mark->name) && (mark->computes || !busy.count))
            vec_push(self->arena, &idle, *mark);
    if (!idle.count || self->survey->is_port)
        return NULL;
    return text_format(self->lasting,
                       "%s left the data as it was, or made only zeros, NaN or empty arrays, on "
                       "every visit, so these inputs cannot tell it from doing nothing",
                       lines_of(self, idle));
}

static bool made_floats(const Judge *self, Side side, const char *mark)
{
    EventList effects = saved_events(judge_side(self, side), "effect");

    vec_each(event, effects)
        if (field_is_true(*event, "floats") &&
            text_equal(field_text(self->arena, *event, "mark"), mark))
            return true;
    return false;
}

/* A step number or a shape says nothing of the floats that were worked out before it. */
static const char *why_printing_falls_short(const Judge *self, Side side, MarkList marks)
{
    MarkList only_printed = {0};

    vec_each(mark, marks)
        if (!witnesses_after(&self->witnesses, side, mark->name)->vouched_by_values)
            vec_push(self->arena, &only_printed, *mark);
    MarkList unsaved = marks_with_event(self, side, only_printed, "unsaved");
    if (unsaved.count)
        return text_format(self->lasting, "%s first ran after the last call that was compared",
                           lines_of(self, unsaved));
    vec_each(mark, only_printed)
        if (made_floats(self, side, mark->name) &&
            !witnesses_after(&self->witnesses, side, mark->name)->finite.list.count)
            return "it computes floats, and none was compared after it; return, print or save them";
    return NULL;
}

static const char *not_repeated(const Judge *self, const StringSet *names)
{
    return text_format(self->lasting, "the original does not repeat itself: %s varied",
                       say_list(self->arena, names->list, 3));
}

static const char *why_numbers_fall_short(const Judge *self, Side side, MarkList marks)
{
    const Findings *findings = &self->findings;
    bool has_arrays = false;

    vec_each(mark, marks) {
        const Testimony *testimony = witnesses_after(&self->witnesses, side, mark->name);
        if (testimony_is_lost_in_nan(testimony))
            return "the results after it are nothing but NaN or infinity, which any code could "
                   "give";
        has_arrays |= shapes_have_array(&testimony->finite);
    }
    /* Whole arrays that agree outweigh a doubt about a single number. */
    if (has_arrays)
        return NULL;
    if (findings_rounded_away(findings))
        return text_format(self->lasting, "the output has too few digits to tell: %s",
                           findings_rounded_away(findings));
    return findings->suspects.list.count ? not_repeated(self, &findings->suspects) : NULL;
}

/* The statements that compute, or else the first. */
static MarkList core_of(const Judge *self, MarkList marks)
{
    MarkList core = {0};

    vec_each(mark, marks)
        if (mark->computes)
            vec_push(self->arena, &core, *mark);
    marks.count = marks.count ? 1 : 0;
    return core.count ? core : marks;
}

const char *why_nothing_follows(const Judge *self, const SurveyedChange *change)
{
    const Findings *findings = &self->findings;
    Side side = change ? side_of(change) : SIDE_OLD;
    MarkList marks = change ? change->marks[side] : (MarkList){0}, core = core_of(self, marks);
    const char *reason = why_numbers_fall_short(self, side, marks);
    bool vouched = marks.count || self->witnesses.anything_telling;

    if (findings->unsteady.list.count)
        return not_repeated(self, &findings->unsteady);
    if (findings->doubt || reason)
        return findings->doubt ? findings->doubt : reason;
    vec_each(mark, core)
        vouched = vouched && witnesses_after(&self->witnesses, side, mark->name)->vouched;
    if (!vouched)
        return "nothing was compared that it could have affected; return, print or save a result";
    return why_printing_falls_short(self, side, core);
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
    return change->is_compiled || change->is_foreign ||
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
