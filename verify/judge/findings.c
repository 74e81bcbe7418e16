#include "verify/judge/findings.h"

#include "verify/judge/picture.h"
#include "verify/judge/wording.h"

#include <math.h>

static const char *followed(Arena *arena, const char *text, const char *ending)
{
    return text && *text ? text_format(arena, "%s%s", text, ending) : "";
}

const char *mismatch_sentence(Arena *arena, const Mismatch *self, Topic topic)
{
    const char *share = "";

    if (self->elements)
        share = text_format(arena, " (%s of %s %s)", say_integer(arena, self->differing),
                            say_count(arena, self->elements, "element"),
                            self->differing == 1 ? "differs" : "differ");
    return text_format(arena, "%s%s%s%s %s%s", followed(arena, topic.place, ": "),
                       followed(arena, topic.context, ", "), topic.name,
                       followed(arena, self->position, ""), self->detail, share);
}

void findings_hide(Findings *self, const char *owner, const Mismatch *mismatch, Topic topic)
{
    self->is_nearly_explained |= mismatch->cause == CAUSE_NEARLY;
    vec_each(known, self->hidden)
        if (text_equal(known->owner, owner))
            return;
    vec_push(self->arena, &self->hidden,
             (HiddenDifference){text_copy(self->arena, owner),
                                mismatch_sentence(self->arena, mismatch, topic)});
}

static const char *kept(Arena *arena, const char *text)
{
    return text && *text ? text_copy(arena, text) : NULL;
}

static void keep_first(Findings *self, const Mismatch *mismatch, Topic topic)
{
    Arena *arena = self->arena;

    self->first_sentence = mismatch_sentence(arena, mismatch, topic);
    self->first = (Difference){.place = kept(arena, topic.place),
                               .context = kept(arena, topic.context),
                               .variable = text_copy(arena, topic.name),
                               .index = kept(arena, mismatch->position),
                               .before = kept(arena, mismatch->before),
                               .after = kept(arena, mismatch->after),
                               .count = mismatch->differing,
                               .total = mismatch->elements,
                               .picture = picture_draw(arena, self->stores, mismatch)};
}

static void add_close(Findings *self, const Mismatch *mismatch, Topic topic)
{
    self->is_close = true;
    if (mismatch->cause == CAUSE_ROUNDING && mismatch_is_all_error(mismatch))
        set_add(
            self->arena, &self->residues,
            text_format(self->arena, "%s, which is as small as its rounding errors", topic.name));
    else if (mismatch->is_numeric)
        self->errors = errors_largest(self->errors, mismatch->errors);
}

static const char *excuse_for(Cause cause)
{
    switch (cause) {
    case CAUSE_BAD_LUCK:
        return ", but rounding explains nearly all of its other errors";
    case CAUSE_MARGINAL:
        return ", which the rounding of much larger terms could explain, but only just";
    case CAUSE_BURIED:
        return ", which is no more than a rounding error of its larger elements";
    case CAUSE_FLIP:
        return ", but rounding alone changes it too";
    case CAUSE_CHAOS:
        return ", but rounding alone moves it as far; shorten the RUN with --set";
    case CAUSE_FREEDOM:
        return ", but only in signs or order, which a decomposition or a sort is free to choose";
    default:
        return "";
    }
}

static void add_doubt(Findings *self, const Mismatch *mismatch, Topic topic)
{
    if (!self->doubt)
        self->doubt =
            text_format(self->arena, "%s%s", mismatch_sentence(self->arena, mismatch, topic),
                        excuse_for(mismatch->cause));
    self->is_chaotic |= mismatch->cause == CAUSE_CHAOS;
    self->is_nearly_explained |=
        mismatch->cause >= CAUSE_BAD_LUCK && mismatch->cause <= CAUSE_BURIED;
}

/* A clear difference stops the further runs that might have explained a residual, so that is then
 * neither named nor counted. */
static void add_difference(Findings *self, const Mismatch *mismatch, Topic topic)
{
    bool may_be_residual = mismatch->cause == CAUSE_NEARLY &&
                           (mismatch_is_all_error(mismatch) || mismatch_is_close_in_norm(mismatch));

    if (may_be_residual && self->has_far_difference)
        return;
    self->residual_differences += may_be_residual;
    if (mismatch->cause != CAUSE_NEARLY && mismatch->is_numeric &&
        self->differences == self->residual_differences)
        self->differences = self->residual_differences = 0;
    if (!self->differences++) {
        keep_first(self, mismatch, topic);
        self->starts_with_number = mismatch->is_numeric;
    }
    if (mismatch->is_numeric)
        self->errors = errors_largest(self->errors, mismatch->errors);
    self->has_other_than_numbers |= !mismatch->is_numeric;
    self->is_nearly_explained |= mismatch->cause == CAUSE_NEARLY;
    self->has_far_difference |=
        mismatch->cause != CAUSE_NEARLY && (mismatch->is_numeric || topic.is_call);
    self->has_early_difference |=
        mismatch->cause == CAUSE_MISTAKE || (topic.is_call && !self->is_chaotic);
}

void findings_add(Findings *self, const Mismatch *mismatch, Topic topic)
{
    if (mismatch->match == MATCH_CLOSE)
        add_close(self, mismatch, topic);
    else if (mismatch->match == MATCH_UNKNOWN)
        add_doubt(self, mismatch, topic);
    else if (mismatch->match == MATCH_DIFFERENT)
        add_difference(self, mismatch, topic);
}

void findings_allow_for_chaos(Findings *self)
{
    if (self->is_chaotic && !self->has_early_difference) {
        self->differences = 0;
        self->is_nearly_explained = false;
    }
}

void findings_say(Findings *self, Match match, const char *name, const char *detail)
{
    findings_add(self, &(Mismatch){.match = match, .detail = detail}, (Topic){.name = name});
}

void findings_leave_out(Findings *self, const char *name, bool is_unsteady, bool is_suspect)
{
    set_add(self->arena, &self->left_out, name);
    if (is_suspect)
        set_add(self->arena, &self->suspects, name);
    if (is_unsteady)
        set_add(self->arena, &self->unsteady, name);
}

void findings_note(Findings *self, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    set_add(self->arena, &self->notes, text_vformat(self->arena, format, arguments));
    va_end(arguments);
}

const char *findings_rounded_away(const Findings *self)
{
    vec_each(hidden, self->hidden)
        if (!set_has(&self->unrounded_varying, hidden->owner))
            return hidden->sentence;
    return NULL;
}

const char *findings_errors_text(const Findings *self)
{
    Arena *arena = self->arena;
    Errors errors = self->errors;
    const char *ulps = errors.ulps < 1e6 ? say_integer(arena, llrint(errors.ulps))
                                         : text_format(arena, "%.2g", errors.ulps);

    return text_format(arena, "largest error %.2g absolute, %.2g relative, %s ULP%s",
                       errors.absolute, errors.relative, ulps,
                       errors.normwise > 0 ? text_format(arena, ", %.2g norm-wise", errors.normwise)
                                           : "");
}

/* It names no tolerance that would accept the error, since rounding does not explain that. */
static const char *size_of_difference(const Findings *self, bool exact, int64_t extra_passes)
{
    const char *errors = findings_errors_text(self);

    if (exact)
        return text_format(self->arena, "this rewrite must give identical bits; %s", errors);
    if (!extra_passes)
        return errors;
    return text_format(self->arena, "with %s extra loop passes, %s",
                       say_integer(self->arena, extra_passes), errors);
}

const char *findings_difference_text(const Findings *self, bool exact, int64_t extra_passes)
{
    Buffer out = {.arena = self->arena};

    buffer_puts(&out, self->first_sentence);
    if (self->differences > 1)
        buffer_printf(&out, "\n%s differed too",
                      say_count(self->arena, (int64_t)self->differences - 1, "later value"));
    if (self->explanation)
        buffer_printf(&out, "\nit may start at %s", self->explanation);
    if (!self->has_other_than_numbers && isfinite(self->errors.absolute))
        buffer_printf(&out, "\n%s", size_of_difference(self, exact, extra_passes));
    return buffer_text(&out);
}

const char *findings_agreement_text(const Findings *self)
{
    Arena *arena = self->arena;
    const char *unseen = self->explanation ? self->explanation : findings_rounded_away(self);
    Buffer out = {.arena = arena};
    StringList parts = {0};

    vec_each(noun, self->compared.list)
        if (set_count(&self->compared, *noun))
            vec_push(arena, &parts, say_count(arena, set_count(&self->compared, *noun), *noun));
    vec_push(arena, &parts, "the exit status");
    buffer_printf(&out, "compared %s", say_list(arena, parts, 10));
    if (unseen)
        buffer_printf(&out, "\nthe outputs agree, though %s", unseen);
    if (self->is_close && (self->errors.absolute > 0 || !self->residues.list.count))
        buffer_printf(&out, "\n%s", findings_errors_text(self));
    vec_each(note, self->notes.list)
        buffer_printf(&out, "\n%s", *note);
    return buffer_text(&out);
}
