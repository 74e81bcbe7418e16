/* Gives rates.py the looks of rule 2, over runs that it has already simulated. */
#include "verify/reproducibility/statistics.h"

SampleOutcome try_seeds(const Series *series, size_t count, size_t groups, size_t *seeds);

SampleOutcome try_seeds(const Series *series, size_t count, size_t groups, size_t *seeds)
{
    Sampling sampling = {
        .groups = groups, .most_seeds = USUAL_MOST_SEEDS, .max_bias = USUAL_MAX_BIAS, .rtol = 1e-5};
    SampleOutcome outcome = SAMPLES_TOO_FEW;

    while (outcome == SAMPLES_TOO_FEW) {
        sampling.seeds = statistics_next_look(sampling.seeds, sampling.most_seeds);
        outcome = statistics_decide(series, count, &sampling).outcome;
    }
    *seeds = sampling.seeds;
    return outcome;
}
