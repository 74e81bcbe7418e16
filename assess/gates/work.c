/* Gates 4 and 5: what kind of work it is, and how much of the time is in array code. */
#include "assess/gates/judging.h"

#include <ctype.h>

/* With fewer, a share would be mostly chance. */
enum { FEWEST_SAMPLES = 10 };

static const double STRONG = 0.7, WEAK = 0.3;
/* Of the time: below this, work that does not suit is a side issue even beside little array work.
 */
static const double SUBSTANTIAL = 0.25;
static const double WORTH_NAMING = 0.1;

static double sum_of(const double *amounts, WorkKind first, WorkKind end)
{
    double sum = 0;

    for (WorkKind work = first; work < end; work++)
        sum += amounts[work];
    return sum;
}

static double array_part(const double *amounts)
{
    return sum_of(amounts, WORK_ELEMENT_LOOP, WORK_SPARSE);
}

static double misfit_part(const double *amounts)
{
    return sum_of(amounts, WORK_SPARSE, WORK_COUNT);
}

static bool has_enough_samples(const Judge *self)
{
    const Profile *profile = self->premises->profile;

    return profile && profile->seconds > 0 &&
           sum_of(self->tally->seconds, 0, WORK_COUNT) / profile->seconds *
                   (double)profile->samples >=
               FEWEST_SAMPLES;
}

static void find_shares(const Judge *self)
{
    const Tally *tally = self->tally;
    Judgement *out = self->out;

    /* A RUN that hardly reaches either kind of work says less than the source does. */
    out->is_timed =
        has_enough_samples(self) &&
        tally->seconds[WORK_OTHER] <= (1 - SUBSTANTIAL) * sum_of(tally->seconds, 0, WORK_COUNT);
    const double *amounts = out->is_timed ? tally->seconds : tally->weights;
    double total = sum_of(amounts, 0, WORK_COUNT);
    for (WorkKind work = 0; total > 0 && work < WORK_COUNT; work++)
        out->shares[work] = amounts[work] / total;
}

typedef Vec(WorkKind) WorkList;

/* Of the kinds in that range, the largest first. */
static WorkList leading_kinds(const Judge *self, WorkKind first, WorkKind end)
{
    const double *shares = self->out->shares;
    double floor = WORTH_NAMING * sum_of(shares, first, end);
    WorkList kinds = {0};

    for (WorkKind work = first; work < end; work++) {
        if (shares[work] <= floor)
            continue;
        vec_push(self->arena, &kinds, work);
        for (size_t i = kinds.count - 1; i && shares[work] > shares[kinds.items[i - 1]]; i--) {
            kinds.items[i] = kinds.items[i - 1];
            kinds.items[i - 1] = work;
        }
    }
    return kinds;
}

static const char *kinds_text(const Judge *self, WorkList kinds)
{
    StringList phrases = {0};

    vec_each(work, kinds)
        vec_push(self->arena, &phrases, work_info(*work)->phrase);
    return prose_list(self->arena, phrases);
}

static void fail_pattern(const Judge *self, WorkList kinds)
{
    Judgement *out = self->out;

    set_gate(self, GATE_PATTERN, GATE_FAIL,
             "Mostly %s%s, which an array runtime does not speed up.", kinds_text(self, kinds),
             out->is_timed ? text_format(self->arena, " (%s of the RUN's time)",
                                         figure_share(self->arena, misfit_part(out->shares)))
                           : "");
    vec_each(work, kinds) {
        const char *tool = text_format(self->arena, "For %s, use %s", work_info(*work)->phrase,
                                       work_info(*work)->tool);
        vec_push(self->arena, &out->tools, tool);
        add_to_gate(self, GATE_PATTERN, "%s.", tool);
    }
}

void judge_pattern(const Judge *self)
{
    const double *shares = self->out->shares;

    find_shares(self);
    WorkList misfits = leading_kinds(self, WORK_SPARSE, WORK_COUNT);
    if (misfit_part(shares) > array_part(shares)) {
        fail_pattern(self, misfits);
    } else if (array_part(shares) > 0) {
        set_gate(self, GATE_PATTERN, GATE_PASS, "Mostly %s%s.",
                 kinds_text(self, leading_kinds(self, WORK_ELEMENT_LOOP, WORK_SPARSE)),
                 self->out->is_timed ? ", by the RUN's time" : "");
        if (misfit_part(shares) >= WORTH_NAMING)
            add_to_gate(self, GATE_PATTERN, "There is also some %s, which would stay on the host.",
                        kinds_text(self, misfits));
    } else {
        set_gate(self, GATE_PATTERN, GATE_UNKNOWN, "No array work was found.");
    }
}

bool is_boundary_strong(const Judgement *judgement)
{
    return judgement->array_share > STRONG;
}

void judge_boundary(const Judge *self)
{
    const double *seconds = self->tally->seconds;
    double total = sum_of(seconds, 0, WORK_COUNT);

    self->out->array_share = -1;
    if (!has_enough_samples(self)) {
        set_gate(self, GATE_BOUNDARY, GATE_UNKNOWN, "%s",
                 self->premises->profile
                     ? "The RUN was too short to time: give it a larger input, or more steps."
                     : "The share of time in array code needs a RUN.");
        return;
    }
    double share = self->out->array_share = array_part(seconds) / total;
    char *figure = text_copy(self->arena, figure_share(self->arena, share));
    *figure = (char)toupper((unsigned char)*figure);
    set_gate(self, GATE_BOUNDARY, share < WEAK ? GATE_FAIL : GATE_PASS,
             "%s of the RUN's %.3g s, imports aside, is in array code: %s.", figure, total,
             share > STRONG
                 ? "strong"
                 : text_format(self->arena, "%sthe whole can get at most %.1f times faster",
                               share < WEAK ? "a port gains little, since " : "", 1 / (1 - share)));
    HostLine slowest = self->tally->slowest_on_host;
    if (slowest.seconds / total >= WORTH_NAMING)
        add_to_gate(self, GATE_BOUNDARY, "Outside it, %s takes %s.",
                    self->premises->label(slowest.path, slowest.line, self->premises->label_data),
                    figure_share(self->arena, slowest.seconds / total));
    if (seconds[WORK_ELEMENT_LOOP] / total >= WORTH_NAMING)
        add_to_gate(self, GATE_BOUNDARY,
                    "The array code includes %s in loops over elements, which must first become "
                    "array operations.",
                    figure_share(self->arena, seconds[WORK_ELEMENT_LOOP] / total));
}
