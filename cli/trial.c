#include "cli/trial.h"

#include "cli/terminal.h"

static bool is_same_trial(const Trial *trial, const Draft *draft)
{
    if (trial->sites.count != draft->applied.count || trial->overlay.count != draft->overlay.count)
        return false;
    for (size_t i = 0; i < trial->sites.count; i++)
        if (!text_equal(trial->sites.items[i], draft->applied.items[i].site->id))
            return false;
    for (size_t i = 0; i < trial->overlay.count; i++)
        if (!text_equal(trial->overlay.items[i].path, draft->overlay.items[i].path) ||
            !bytes_equal(trial->overlay.items[i].content, draft->overlay.items[i].content))
            return false;
    return true;
}

static Trial *new_trial(Arena *arena, const Draft *draft)
{
    Trial *trial = arena_one(arena, Trial);

    vec_each(placed, draft->applied)
        vec_push(arena, &trial->sites, text_copy(arena, placed->site->id));
    vec_each(file, draft->overlay) {
        Bytes copy = {text_slice(arena, file->content.data, file->content.size),
                      file->content.size};
        vec_push(arena, &trial->overlay, (Replacement){.path = file->path, .content = copy});
    }
    return trial;
}

static ChangeList changes_of(const Draft *draft)
{
    ChangeList changes = {0};

    vec_each(placed, draft->applied) {
        const Site *site = placed->site;
        vec_push(draft->arena, &changes,
                 (Change){.path = placed->file->path,
                          .lines = site->changed.items,
                          .line_count = site->changed.count,
                          .same_bits = site->same_bits,
                          .adds_passes = site->adds_passes,
                          .thins_output = site->thins_output,
                          .dead_names = site->dead_names});
    }
    return changes;
}

static size_t count_exact(const Draft *draft)
{
    size_t count = 0;

    vec_each(placed, draft->applied)
        count += placed->site->same_bits;
    return count;
}

static bool has_outcome(const Verdict *verdict, Outcome outcome)
{
    vec_each(result, verdict->changes)
        if (result->outcome == outcome)
            return true;
    return verdict->outcome == outcome;
}

static bool is_failure(const Verdict *verdict)
{
    return has_outcome(verdict, DIFFERENT) || verdict->too_costly;
}

/* Fills in what the rest of the session relies on. A site with no result of its own has shown
 * nothing, and exact sites that are merely close have failed. */
static void complete(Arena *arena, const Draft *draft, Verdict *verdict)
{
    while (verdict->changes.count < draft->applied.count)
        vec_push(arena, &verdict->changes, (ChangeResult){.outcome = INCONCLUSIVE});
    if (!verdict->explanation)
        verdict->explanation = "";
    vec_each(result, verdict->changes)
        if (result->outcome == INCONCLUSIVE && !result->reason)
            result->reason = verdict->explanation;
    if (count_exact(draft) == draft->applied.count && has_outcome(verdict, CLOSE) &&
        !verdict->across)
        verdict->outcome = DIFFERENT;
}

static bool compare(Session *session, const Draft *draft, Verdict *out, Error *error)
{
    *out = (Verdict){.outcome = IDENTICAL};
    if (!draft->applied.count)
        return true;
    vec_each(earlier, session->trials) {
        if (is_same_trial(*earlier, draft)) {
            *out = (*earlier)->verdict;
            return true;
        }
    }
    Trial *trial = new_trial(session->arena, draft);
    if (!verifier_compare(session->verifier, trial->overlay, changes_of(draft), &trial->verdict,
                          error))
        return false;
    complete(session->arena, draft, &trial->verdict);
    vec_push(session->arena, &session->trials, trial);
    session->original_runs = true;
    *out = trial->verdict;
    return true;
}

static Draft *draft_of_only(const Session *session, PlacedList sites)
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

static PlacedList joined(Arena *arena, PlacedList first, PlacedList second)
{
    PlacedList all = {0};

    vec_each(placed, first)
        vec_push(arena, &all, *placed);
    vec_each(placed, second)
        vec_push(arena, &all, *placed);
    return all;
}

typedef struct {
    Session *session;
    PlacedList sound; /* the sites that have passed together so far */
    Error *error;
} Bisection;

static bool compare_adding(Bisection *self, PlacedList sites, Verdict *out)
{
    Draft *draft = draft_of_only(self->session, joined(self->session->arena, self->sound, sites));
    bool compared = compare(self->session, draft, out, self->error);

    draft_free(draft);
    return compared;
}

static void blame(Session *session, Placed placed, const Verdict *verdict)
{
    if (has_outcome(verdict, DIFFERENT))
        session_drop(session, placed, DROP_DIFFERENT, verdict->explanation);
    else
        session_drop(session, placed, DROP_TOO_COSTLY, verdict->too_costly);
}

/* The suspects, added to the sound sites, fail with `verdict`. Each half is tried on top of what
 * has passed, so a site that fails only in company is found too, and the last trial to pass is
 * usually the final draft. When the first half passes, the second half's trial is one that has
 * been made, and costs no run. */
static bool bisect(Bisection *self, PlacedList suspects, const Verdict *verdict)
{
    size_t middle = suspects.count / 2;
    const PlacedList halves[] = {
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

static bool drop_guilty(Session *session, const Draft *draft, const Verdict *verdict, Error *error)
{
    Bisection bisection = {.session = session, .error = error};
    size_t earlier_drops = session->drops.count;

    if (draft->applied.count > 1)
        terminal_note("%zu rewrites together did not pass; looking for the cause",
                      draft->applied.count);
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
static bool sift_exact_sites(Session *session, const Draft *draft, Verdict *verdict, Error *error)
{
    PlacedList sites = {0};
    Verdict strict;

    vec_each(placed, draft->applied)
        if (placed->site->same_bits)
            vec_push(session->arena, &sites, *placed);
    Draft *exact = draft_of_only(session, sites);
    bool sifted = compare(session, exact, &strict, error);
    if (sifted && has_outcome(&strict, DIFFERENT))
        sifted = drop_guilty(session, exact, &strict, error);
    else if (sifted)
        credit_exact_sites(session->arena, draft, verdict, exact, &strict);
    draft_free(exact);
    return sifted;
}

bool trial_sift(Session *session, const Draft *draft, Verdict *out, Error *error)
{
    if (!compare(session, draft, out, error))
        return false;
    if (is_failure(out))
        return drop_guilty(session, draft, out, error);
    if ((has_outcome(out, CLOSE) || adds_passes(draft)) && count_exact(draft) > 0 && !out->across)
        return sift_exact_sites(session, draft, out, error);
    return true;
}
