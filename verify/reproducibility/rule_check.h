/* The state that the reproducibility rules share. Only verify/ sees this. */
#ifndef NUMLIFT_VERIFY_REPRODUCIBILITY_RULE_CHECK_H
#define NUMLIFT_VERIFY_REPRODUCIBILITY_RULE_CHECK_H

#include "verify/reproducibility/study.h"

/* How the new code's draws on the device stand to the original's. */
typedef enum {
    STREAM_KEPT,
    STREAM_REGROUPED, /* merged or split, so that they agree only when made on the host */
    STREAM_REPLACED,  /* by mending an ignored seed, or by a port to the emulation */
    STREAM_PORTED,
} Stream;

typedef struct {
    Study study;
    Arena *arena;
    Verdict *verdict;
    RuleResults rules;
    Stream stream;
    bool is_port;
    bool is_rewrite;      /* the changes are numlift's own */
    bool compares_counts; /* or else the draws are only looked at */
    Outcome change;       /* the worst of before against after, at the other counts */
    const char *change_text;
    bool has_rounded_repeat; /* a run and its repeat agreed to rounding only */
} Check;

static inline RuleState state_of(Outcome outcome)
{
    return outcome == DIFFERENT      ? RULE_FAILED
           : outcome == INCONCLUSIVE ? RULE_INCONCLUSIVE
                                     : RULE_PASSED;
}

static inline int count_at(const Check *self, size_t index)
{
    return (int)self->study.counts.items[index];
}

static inline const char *place_at(const Check *self, size_t index)
{
    return study_place(&self->study, count_at(self, index));
}

/* The first result of the most serious kind stands. */
static inline void record(Check *self, ReproducibilityRule rule, RuleState state,
                          const char *explanation)
{
    RuleResult *result = &self->rules.items[rule];

    if (!result->explanation || state > result->state)
        *result = (RuleResult){state, explanation};
}

/* A change that never ran leaves the verdict open, though the results that there are agree. */
static inline bool shows_agreement(const Verdict *verdict)
{
    vec_each(change, verdict->changes)
        if (change->outcome < INCONCLUSIVE)
            return verdict->outcome != DIFFERENT;
    return verdict->outcome < INCONCLUSIVE;
}

static inline void adopt(Verdict *self, const Verdict *other, const char *noise_text)
{
    self->outcome = other->outcome;
    self->explanation = other->explanation;
    self->left_out = other->left_out;
    self->changes = other->changes;
    self->difference = other->difference;
    self->noise = "not run";
    self->noise_text = noise_text;
}

/* Rule 1. */
bool check_same_seed(Check *self);
/* Rules 2 and 3, and the verdict, for a port that draws on the device. */
bool check_ported_draws(Check *self);

#endif
