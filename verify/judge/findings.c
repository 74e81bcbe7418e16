#include "verify/judge/findings.h"

#include "verify/judge/picture.h"
#include "verify/judge/wording.h"

#include <math.h>

/* A long sum in another order errs by many last places, and the disturbed original by one. */
enum { ROUNDING_MARGIN = 100 };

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

static double error_of(const Mismatch *mismatch)
{
    return mismatch->is_numeric ? mismatch->errors.absolute : INFINITY;
}

/* Notes how far it moved, and returns how far rounding alone may move it. */
static double room_for(Findings *self, const Mismatch *mismatch, const char *name, const char *when)
{
    const char *key = text_format(self->arena, "%s\n%s", name, when ? when : "");
    double *moved = map_get(&self->moved, key);
    const double *known = self->leeway ? map_get(&self->leeway->moved, key) : NULL;

    if (!moved)
        map_put(self->arena, &self->moved, key, moved = arena_one(self->arena, double));
    *moved = fmax(*moved, error_of(mismatch));
    return known ? ROUNDING_MARGIN * *known : 0;
}

static bool is_rounding(Findings *self, const Mismatch *mismatch, Topic topic)
{
    double room = room_for(self, mismatch, topic.name, topic.context), error = error_of(mismatch);

    if (mismatch->match != MATCH_DIFFERENT || !self->leeway || error == 0 || error > room)
        return false;
    if (error <= self->leeway->residue)
        set_add(
            self->arena, &self->residues,
            text_format(self->arena, "%s, which is as small as its rounding errors", topic.name));
    else if (!self->doubt)
        self->doubt = text_format(self->arena,
                                  "%s, but rounding alone moves it as far; shorten the RUN with "
                                  "--set, or give --rtol",
                                  mismatch_sentence(self->arena, mismatch, topic));
    return true;
}

void findings_hide(Findings *self, const char *owner, const Mismatch *mismatch, Topic topic)
{
    double room = room_for(self, mismatch, topic.name, owner), error = error_of(mismatch);

    if (self->leeway && error > 0 && error <= fmin(room, self->leeway->residue)) {
        self->is_close = true;
        self->errors = errors_largest(self->errors, mismatch->errors);
        return;
    }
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

void findings_add(Findings *self, const Mismatch *mismatch, Topic topic)
{
    if (!mismatch->match || is_rounding(self, mismatch, topic))
        return;
    if (mismatch->is_numeric)
        self->errors = errors_largest(self->errors, mismatch->errors);
    if (mismatch->match == MATCH_CLOSE) {
        self->is_close = true;
        self->rtol_used = fmax(self->rtol_used, mismatch->limits.rtol);
    } else if (mismatch->match == MATCH_UNKNOWN) {
        self->doubt = self->doubt ? self->doubt : mismatch_sentence(self->arena, mismatch, topic);
    } else {
        if (!self->differences++)
            keep_first(self, mismatch, topic);
        self->has_other_than_numbers |= !mismatch->is_numeric;
        self->rtol_needed = fmax(self->rtol_needed, mismatch->rtol_needed);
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

static const char *option_accepting(Arena *arena, const char *option, double error)
{
    double unit = pow(10, floor(log10(error)));

    return text_format(arena, "%s %.0e", option, ceil(error * 1.001 / unit) * unit);
}

static const char *remedy(const Findings *self, bool exact, int64_t extra_passes)
{
    Arena *arena = self->arena;
    double rtol = self->rtol_needed, absolute = self->errors.absolute;
    const char *errors = findings_errors_text(self);
    StringList options = {0};

    if (exact)
        return text_format(arena, "this rewrite must give identical bits; %s", errors);
    if (rtol > 0 && rtol < (extra_passes ? INFINITY : 1e-2))
        vec_push(arena, &options, option_accepting(arena, "--rtol", rtol));
    if (absolute > 0 && rtol >= 1e-2 && (extra_passes || absolute < 1e-6))
        vec_push(arena, &options, option_accepting(arena, "--atol", absolute));
    if (extra_passes)
        errors = text_format(arena, "with %s extra loop passes, %s",
                             say_integer(arena, extra_passes), errors);
    if (!options.count)
        return errors;
    return text_format(arena, "%s; %s would accept it", errors, text_join(arena, options, " or "));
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
        buffer_printf(&out, "\n%s", remedy(self, exact, extra_passes));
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
    if (self->is_close)
        buffer_printf(&out, "\n%s", findings_errors_text(self));
    vec_each(note, self->notes.list)
        buffer_printf(&out, "\n%s", *note);
    return buffer_text(&out);
}
