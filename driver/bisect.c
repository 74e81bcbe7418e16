#include "driver/bisect.h"

#include "driver/slower.h"
#include "driver/verify.h"

static bool is_failure(const Verdict *verdict)
{
    return verdict_has_outcome(verdict, DIFFERENT) || verdict->too_costly;
}

static Draft *draft_of_only(const Session *session, FileSiteList sites)
{
    Arena *scratch = arena_new();
    Map only = {0};

    vec_each(placed, sites)
        map_put(scratch, &only, placed->site->id, placed);
    Draft *draft = draft_again(session->job, session->first, &session->observations,
                               (SiteFilter){.only = &only});
    arena_free(scratch);
    return draft;
}

static FileSiteList joined(Arena *arena, FileSiteList first, FileSiteList second)
{
    FileSiteList all = {0};

    vec_each(placed, first)
        vec_push(arena, &all, *placed);
    vec_each(placed, second)
        vec_push(arena, &all, *placed);
    return all;
}

typedef struct {
    Session *session;
    FileSiteList sound; /* the sites that have passed together so far */
    Error *error;
} Bisection;

static bool compare_adding(Bisection *self, FileSiteList sites, Verdict *out)
{
    Draft *draft = draft_of_only(self->session, joined(self->session->arena, self->sound, sites));
    bool compared = verify_draft(self->session, draft, NULL, out, self->error);

    draft_free(draft);
    return compared;
}

static void blame(Session *session, FileSite placed, const Verdict *verdict)
{
    if (verdict_has_outcome(verdict, DIFFERENT))
        session_drop(session, placed, DROP_DIFFERENT, verdict->explanation);
    else
        session_drop(session, placed, DROP_TOO_COSTLY, verdict->too_costly);
}

/* The suspects, added to the sound sites, fail with `verdict`. Each half is tried on top of what
 * has passed, so a site that fails only in company is found too, and the last trial to pass is
 * usually the final draft. When the first half passes, the second half's trial is one that has
 * been made, and costs no run. */
static bool bisect(Bisection *self, FileSiteList suspects, const Verdict *verdict)
{
    size_t middle = suspects.count / 2;
    const FileSiteList halves[] = {
        {.items = suspects.items, .count = middle},
        {.items = suspects.items + middle, .count = suspects.count - middle},
    };

    if (middle == 0) {
        vec_each(placed, suspects)
            blame(self->session, *placed, verdict);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(halves); i++) {
        Verdict result;
        if (!compare_adding(self, halves[i], &result))
            return false;
        if (!is_failure(&result))
            self->sound = joined(self->session->arena, self->sound, halves[i]);
        else if (!bisect(self, halves[i], &result))
            return false;
    }
    return true;
}

static bool drop_failing(Session *session, const Draft *draft, const Verdict *verdict, Error *error)
{
    Bisection bisection = {.session = session, .error = error};
    size_t earlier_drops = session->drops.count;

    if (draft->applied.count > 1)
        session->job->settings->progress.note(
            "%zu rewrites together did not pass; looking for the cause", draft->applied.count);
    if (!bisect(&bisection, draft->applied, verdict))
        return false;
    /* No part fails by itself, and yet the whole did: none of it can be trusted. */
    if (session->drops.count == earlier_drops) {
        vec_each(placed, draft->applied)
            blame(session, *placed, verdict);
    }
    return true;
}

/* Gives each exact site the result that it earned without the others. */
static void credit_exact_sites(Arena *arena, const Draft *whole, Verdict *verdict,
                               const Draft *exact, const Verdict *strict)
{
    ChangeResult *results =
        arena_copy(arena, verdict->changes.items, verdict->changes.count * sizeof(ChangeResult));
    Map by_id = {0};

    for (size_t i = 0; i < exact->applied.count; i++)
        map_put(exact->arena, &by_id, exact->applied.items[i].site->id, &strict->changes.items[i]);
    for (size_t i = 0; i < whole->applied.count; i++) {
        const ChangeResult *alone = map_get(&by_id, whole->applied.items[i].site->id);
        if (alone)
            results[i] = *alone;
    }
    verdict->changes.items = results;
}

static bool adds_passes(const Draft *draft)
{
    vec_each(placed, draft->applied)
        if (placed->site->adds_passes)
            return true;
    return false;
}

/* The tolerance that an inexact site needs would hide a small error at an exact one, and a loop
 * that runs longer rules out the noise trial. */
static bool verify_exact_sites(Session *session, const Draft *draft, Verdict *verdict, Error *error)
{
    FileSiteList sites = {0};
    Verdict strict;

    vec_each(placed, draft->applied)
        if (placed->site->same_bits)
            vec_push(session->arena, &sites, *placed);
    Draft *exact = draft_of_only(session, sites);
    bool sifted = verify_draft(session, exact, NULL, &strict, error);
    if (sifted && verdict_has_outcome(&strict, DIFFERENT))
        sifted = drop_failing(session, exact, &strict, error);
    else if (sifted)
        credit_exact_sites(session->arena, draft, verdict, exact, &strict);
    draft_free(exact);
    return sifted;
}

bool bisect_draft(Session *session, const Draft *draft, Verdict *out, Error *error)
{
    size_t earlier_drops = session->drops.count;

    if (!verify_unless_slower(session, draft, out, error))
        return false;
    if (session->drops.count > earlier_drops)
        return true;
    if (is_failure(out))
        return drop_failing(session, draft, out, error);
    bool hides_errors = verdict_has_outcome(out, CLOSE) && verdict_holds_to_bits(out);
    if ((hides_errors || adds_passes(draft)) && draft_exact_sites(draft) > 0 && !out->across)
        return verify_exact_sites(session, draft, out, error);
    return true;
}
