/* Compares arrays on the GPUs that hold them. One kernel reads each element once, cuBLAS takes the
 * norms of its blocks' norms, and NCCL merges what several GPUs found. */
#include "kernels/block.h"
#include "kernels/cuda/api.h"
#include "kernels/cuda/merge.h"

typedef struct {
    Yardstick stick;
    Team team;
    uint64_t place; /* of the next element */
    Error *error;
} Job;

/* Whether it is new to the team. */
static bool join(Team *team, Gpu *gpu)
{
    for (int rank = 0; rank < team->count; rank++)
        if (team->members[rank] == gpu)
            return false;
    team->members[team->count++] = gpu;
    return true;
}

/* The stream orders each upload after the kernel that read the one before. */
static bool compare_staged(Job *job, Gpu *gpu, Window whole)
{
    size_t size = element_size(job->stick.type), most = STAGING_BYTES / size;

    if (!gpu_need_staging(gpu, job->error))
        return false;
    for (size_t done = 0; done < whole.count; done += most) {
        Window window = {.expected = gpu->staging,
                         .actual = (const char *)whole.actual + done * size,
                         .count = whole.count - done < most ? whole.count - done : most,
                         .first_place = whole.first_place + done,
                         .is_first = whole.is_first && !done};
        if (!CUDA(job->error, cudaMemcpyAsync, gpu->staging,
                  (const char *)whole.expected + done * size, window.count * size,
                  cudaMemcpyDefault, gpu->grid.stream) ||
            !CUDA(job->error, launch_compare, gpu->grid, job->stick, window))
            return false;
    }
    return true;
}

static bool compare_piece(Job *job, const Piece *piece)
{
    Gpu *gpu = gpu_for(piece->actual, job->stick.type, job->error);
    int holder = ON_HOST;

    if (!gpu || !gpu_holding(piece->expected, &holder, job->error))
        return false;
    Window window = {piece->expected, piece->actual, piece->count, job->place,
                     join(&job->team, gpu)};
    job->place += piece->count;
    if (holder == gpu->ordinal && (uintptr_t)piece->expected % element_size(job->stick.type) == 0)
        return CUDA(job->error, launch_compare, gpu->grid, job->stick, window);
    /* Another GPU may still be writing it. */
    if (holder != ON_HOST &&
        !(gpu_for(piece->expected, ELEMENT_UINT8, job->error) && gpu_select(gpu, job->error)))
        return false;
    return compare_staged(job, gpu, window);
}

static bool summarise(Gpu *gpu, int rank, Error *error)
{
    size_t blocks = gpu->grid.blocks;
    bool worked = gpu_select(gpu, error) && gpu_need_cublas(gpu, error) &&
                  CUDA(error, launch_collect, gpu->grid, &gpu->summary->totals, gpu->block_norms);

    for (size_t row = 0; worked && row < SQUARES; row++)
        worked = CUBLAS(error, cublasDnrm2_v2, gpu->cublas, (int)blocks,
                        gpu->block_norms + row * blocks, 1, &gpu->summary->norms[rank][row]);
    return worked;
}

/* A kernel's own failure shows only here, so every GPU is waited for. */
static bool download(const Team *team, Totals *out, Error *error)
{
    const Gpu *first = team->members[0];
    Summary summary;
    size_t size = offsetof(Summary, norms) + (size_t)team->count * sizeof summary.norms[0];

    for (int rank = team->count; rank-- > 0;)
        if (!gpu_select(team->members[rank], error) ||
            !CUDA(error, cudaStreamSynchronize, team->members[rank]->grid.stream))
            return false;
    if (!CUDA(error, cudaMemcpy, &summary, first->summary, size, cudaMemcpyDeviceToHost))
        return false;
    *out = summary.totals;
    for (size_t row = 0; row < SQUARES; row++) {
        out->squares[row] = 0;
        for (int rank = 0; rank < team->count; rank++)
            out->squares[row] += summary.norms[rank][row] * summary.norms[rank][row];
    }
    return true;
}

static bool compare_pieces(Job *job, const Piece *pieces, size_t count, bool always_merge,
                           Totals *out)
{
    Team *team = &job->team;

    for (size_t i = 0; i < count; i++)
        if (pieces[i].count && !compare_piece(job, &pieces[i]))
            return false;
    if (!team->count)
        return true;
    for (int rank = 0; rank < team->count; rank++)
        if (!summarise(team->members[rank], rank, job->error))
            return false;
    if ((team->count > 1 || always_merge) && !team_merge(team, job->error))
        return false;
    if (!download(team, out, job->error))
        return false;
    return out->counts[TALLY_ELEMENTS] == job->place ||
           fail(job->error, "the GPU did not compare every element");
}

bool numlift_cuda_compare(const char *dtype, const Piece *pieces, size_t count, double rtol,
                          double atol, bool always_merge, DeviceErrors *out, Error *error)
{
    ElementType type = element_named(dtype);
    Totals totals = totals_empty();

    if (type == ELEMENT_COUNT || type == ELEMENT_LONG_DOUBLE)
        return fail(error, "arrays of %s cannot be compared on a GPU", dtype);
    Job job = {.stick = {type, ELEMENTS[type].epsilon, ELEMENTS[type].least_normal, rtol, atol},
               .error = error};
    if (!gpus_enter(error) ||
        !gpus_leave(compare_pieces(&job, pieces, count, always_merge, &totals), error))
        return false;
    ArrayErrors errors = totals_errors(&totals);
    *out = (DeviceErrors){.elements = errors.elements,
                          .unequal = errors.unequal,
                          .first_unequal = errors.first_unequal,
                          .mismatches = errors.mismatches,
                          .first_mismatch = errors.first_mismatch,
                          .misplaced = errors.misplaced,
                          .absolute = errors.absolute,
                          .relative = errors.relative,
                          .ulps = errors.ulps,
                          .rtol_needed = errors.rtol_needed,
                          .normwise = errors_normwise(&errors)};
    return true;
}
