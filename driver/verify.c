#include "driver/verify.h"

static bool is_verdict_of(const CachedVerdict *cached, const Draft *draft)
{
    if (cached->sites.count != draft->applied.count ||
        cached->overlay.count != draft->overlay.count)
        return false;
    for (size_t i = 0; i < cached->sites.count; i++)
        if (!text_equal(cached->sites.items[i], draft->applied.items[i].site->id))
            return false;
    for (size_t i = 0; i < cached->overlay.count; i++)
        if (!text_equal(cached->overlay.items[i].path, draft->overlay.items[i].path) ||
            !bytes_equal(cached->overlay.items[i].content, draft->overlay.items[i].content))
            return false;
    return true;
}

static CachedVerdict *new_cached_verdict(Arena *arena, const Draft *draft)
{
    CachedVerdict *cached = arena_one(arena, CachedVerdict);

    vec_each(placed, draft->applied)
        vec_push(arena, &cached->sites, text_copy(arena, placed->site->id));
    vec_each(file, draft->overlay) {
        Bytes copy = {text_slice(arena, file->content.data, file->content.size),
                      file->content.size};
        vec_push(arena, &cached->overlay, (Replacement){.path = file->path, .content = copy});
    }
    return cached;
}

ChangeList draft_changes(const Draft *draft)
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

size_t draft_exact_sites(const Draft *draft)
{
    size_t count = 0;

    vec_each(placed, draft->applied)
        count += placed->site->same_bits;
    return count;
}

bool verdict_has_outcome(const Verdict *verdict, Outcome outcome)
{
    vec_each(result, verdict->changes)
        if (result->outcome == outcome)
            return true;
    return verdict->outcome == outcome;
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
    if (draft_exact_sites(draft) == draft->applied.count && verdict_has_outcome(verdict, CLOSE) &&
        verdict_holds_to_bits(verdict))
        verdict->outcome = DIFFERENT;
}

bool verify_draft(Session *session, const Draft *draft, const Weighing *weighing, Verdict *out,
                  Error *error)
{
    *out = (Verdict){.outcome = IDENTICAL};
    if (!draft->applied.count)
        return true;
    vec_each(earlier, session->verdicts) {
        if (is_verdict_of(*earlier, draft)) {
            *out = (*earlier)->verdict;
            return !weighing || out->outcome == DIFFERENT ||
                   weighing->weigh(weighing->data, &out->profile_before, &out->profile_after,
                                   error);
        }
    }
    CachedVerdict *cached = new_cached_verdict(session->arena, draft);
    if (!verifier_compare(session->verifier, cached->overlay, draft_changes(draft), weighing,
                          &cached->verdict, error))
        return false;
    complete(session->arena, draft, &cached->verdict);
    if (!weighing || !weighing->gives_up)
        vec_push(session->arena, &session->verdicts, cached);
    *out = cached->verdict;
    return true;
}
