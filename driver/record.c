#include "driver/record.h"

#include "base/process.h"
#include "driver/bisect.h"

/* Each recording can only uncover the rewrites that the one before made possible. */
enum { MAX_RECORDINGS = 8 };

void forget_observations_if_tainted(Session *session, size_t earlier_drops)
{
    for (size_t i = earlier_drops; i < session->drops.count; i++) {
        if (session->drops.items[i].cause == DROP_DIFFERENT) {
            session->observations = (Observations){0};
            session->recordings = 0;
        }
    }
}

static void stop_recording(Session *session, const char *why)
{
    session->recordings = MAX_RECORDINGS + 1;
    job_note(session->job, "some facts were not recorded, so their sites stay as they are: %s",
             why);
}

/* The rewritten program failed. The fault is the original's, a rewrite's, or the recorder's. */
static Step explain_failed_recording(Session *session, Error *error)
{
    const char *failure = text_copy(session->arena, error->message);
    size_t earlier_drops = session->drops.count;
    Verdict verdict;

    /* A port is judged as a whole, and on its target. */
    if (!session->port.started && !bisect_draft(session, session->draft, &verdict, error))
        return STEP_FAILED;
    if (session->drops.count == earlier_drops)
        stop_recording(session, failure);
    return STEP_AGAIN;
}

/* Examples are enough to choose a guard. Where none is written, any one visit may refute. */
static Thoroughness thoroughness_for(const JobSettings *settings)
{
    return settings->assume || settings->port ? RECORD_ALL : RECORD_A_SAMPLE;
}

Step record_watches(Session *session, Error *error)
{
    const Draft *draft = session->draft;

    if (!draft->watches.count || session->recordings > MAX_RECORDINGS)
        return STEP_DONE;
    if (session->recordings++ == MAX_RECORDINGS) {
        stop_recording(session, "each recording led to another. Run numlift again for the rest");
        return STEP_DONE;
    }
    verifier_expect_comparison(session->verifier);
    if (verifier_record(session->verifier, draft->overlay, draft->watches,
                        thoroughness_for(session->job->settings), &session->observations, error))
        return STEP_AGAIN;
    if (!draft->overlay.count || interrupt_pending() || session->job->settings->skip_verification)
        return STEP_FAILED;
    return explain_failed_recording(session, error);
}
