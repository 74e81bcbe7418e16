#include "kernels/cuda/merge.h"

/* Making communicators takes seconds, so those of the last team are kept. */
static ncclComm_t communicators[MOST_GPUS];
static Team connected;

/* Unlike destroying them, this cannot hang on work that only some ranks have begun. */
static bool disconnect(Error *error)
{
    bool worked = true;

    while (connected.count) {
        connected.count--;
        worked &= NCCL(error, ncclCommAbort, communicators[connected.count]);
    }
    return worked;
}

static bool connect_team(const Team *team, Error *error)
{
    int ordinals[MOST_GPUS];
    bool is_same = team->count == connected.count;

    for (int rank = 0; rank < team->count; rank++) {
        ordinals[rank] = team->members[rank]->ordinal;
        is_same &= team->members[rank] == connected.members[rank];
    }
    if (is_same)
        return true;
    if (!vendor_open_nccl(error) || !disconnect(error) ||
        !NCCL(error, ncclCommInitAll, communicators, team->count, ordinals))
        return false;
    connected = *team;
    return true;
}

/* All in place. */
static bool contribute(const Gpu *gpu, int rank, Error *error)
{
    Totals *totals = &gpu->summary->totals;
    double(*norms)[SQUARES] = gpu->summary->norms;
    ncclComm_t link = communicators[rank];
    cudaStream_t stream = gpu->grid.stream;

    return NCCL(error, ncclAllReduce, totals->counts, totals->counts, TALLIES, ncclUint64, ncclSum,
                link, stream) &&
           NCCL(error, ncclAllReduce, totals->firsts, totals->firsts, FIRSTS, ncclUint64, ncclMin,
                link, stream) &&
           NCCL(error, ncclAllReduce, totals->largest, totals->largest, LARGESTS, ncclFloat64,
                ncclMax, link, stream) &&
           NCCL(error, ncclAllGather, norms[rank], norms, SQUARES, ncclFloat64, link, stream);
}

bool team_merge(const Team *team, Error *error)
{
    Error later;

    /* One thread may drive several ranks only within a group, which must always be ended. */
    if (!connect_team(team, error) || !NCCL(error, ncclGroupStart))
        return false;
    bool worked = true;
    for (int rank = 0; worked && rank < team->count; rank++)
        worked = contribute(team->members[rank], rank, error);
    worked &= NCCL(worked ? error : &later, ncclGroupEnd);
    if (!worked && !disconnect(&later))
        error_set(error, "%s, and then %s", error->message, later.message);
    return worked;
}
