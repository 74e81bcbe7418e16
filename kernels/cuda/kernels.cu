/* The device code. It keeps to blocks, barriers and shared memory, which tests/gpu/simulator can
 * run on a CPU. */
#include "kernels/cuda/kernels.h"

#ifdef __CUDACC__
#define LAUNCH(kernel, blocks, stream) kernel<<<(blocks), THREADS, 0, (stream)>>>
#endif

namespace
{

constexpr unsigned THREADS = 256;
/* Loads in flight for each thread and array: enough to hide the latency of memory. */
constexpr unsigned BATCH = 4;

/* Aligned, so that an element is one load. */
template <typename Word, unsigned words> struct alignas(sizeof(Word) * words) Element {
    Word parts[words];
};

/* Leaves the whole block's totals with thread 0. */
__device__ __forceinline__ void merge_block(Totals *own)
{
    __shared__ Totals passed[THREADS / 2];

    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half)
            passed[threadIdx.x - half] = *own;
        __syncthreads();
        if (threadIdx.x < half)
            totals_merge(own, &passed[threadIdx.x]);
        __syncthreads();
    }
}

template <ElementType type, typename Stored>
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_MULTIPROCESSOR)
    compare(Totals *totals, Yardstick given, Window window)
{
    const Stored *__restrict__ expected = static_cast<const Stored *>(window.expected);
    const Stored *__restrict__ actual = static_cast<const Stored *>(window.actual);
    /* A constant type leaves only its own arithmetic in the loop. */
    const Yardstick stick = {type, given.epsilon, given.least_normal, given.rtol, given.atol};
    const uint64_t tile = BATCH * THREADS;
    Totals own = totals_empty();

    for (uint64_t at = blockIdx.x * tile + threadIdx.x; at < window.count; at += gridDim.x * tile) {
        Stored a[BATCH], b[BATCH];
#pragma unroll
        for (unsigned i = 0; i < BATCH; i++) {
            uint64_t index = at + i * THREADS < window.count ? at + i * THREADS : at;
            a[i] = expected[index];
            b[i] = actual[index];
        }
#pragma unroll
        for (unsigned i = 0; i < BATCH; i++)
            if (at + i * THREADS < window.count)
                totals_add(&own, stick, reinterpret_cast<const char *>(&a[i]),
                           reinterpret_cast<const char *>(&b[i]),
                           window.first_place + at + i * THREADS);
    }
    merge_block(&own);
    if (threadIdx.x != 0)
        return;
    if (!window.is_first)
        totals_merge(&own, &totals[blockIdx.x]);
    totals[blockIdx.x] = own;
}

/* For one block. */
__global__ void collect(const Totals *totals, unsigned count, Totals *sum, double *norms)
{
    Totals own = totals_empty();

    for (unsigned block = threadIdx.x; block < count; block += THREADS) {
        totals_merge(&own, &totals[block]);
        for (unsigned row = 0; row < SQUARES; row++)
            norms[row * count + block] = sqrt(totals[block].squares[row]);
    }
    merge_block(&own);
    if (threadIdx.x == 0)
        *sum = own;
}

/* As numlift_probe/inside/noise.py does on the host. */
template <typename Real, unsigned parts>
__global__ void perturb(Real *values, const double *draws, uint64_t count, double size,
                        double typical)
{
    const uint64_t step = uint64_t{gridDim.x} * THREADS;

    for (uint64_t at = uint64_t{blockIdx.x} * THREADS + threadIdx.x; at < count; at += step) {
        Real *element = values + at * parts;
        double share = draws[at] * size;
        if (element[0] == 0 && element[parts - 1] == 0)
            element[0] = static_cast<Real>(share * typical);
        else
            for (unsigned part = 0; part < parts; part++)
                element[part] = static_cast<Real>(element[part] * (1 - share));
    }
}

template <ElementType type, typename Word, unsigned words = 1>
cudaError_t compare_as(Grid grid, Yardstick stick, Window window)
{
    auto kernel = compare<type, Element<Word, words>>;

    LAUNCH(kernel, grid.blocks, grid.stream)(grid.totals, stick, window);
    return cudaGetLastError();
}

template <typename Real, unsigned parts>
cudaError_t perturb_as(Grid grid, void *values, const double *draws, uint64_t count, double size,
                       double typical)
{
    auto kernel = perturb<Real, parts>;
    Real *reals = static_cast<Real *>(values);

    LAUNCH(kernel, grid.blocks, grid.stream)(reals, draws, count, size, typical);
    return cudaGetLastError();
}

} // namespace

#define COMPARE_CASE(type, ...)                                                                    \
    case type:                                                                                     \
        return compare_as<type, __VA_ARGS__>(grid, stick, window)

cudaError_t launch_compare(Grid grid, Yardstick stick, Window window)
{
    switch (stick.type) {
        COMPARE_CASE(ELEMENT_BOOL, uint8_t);
        COMPARE_CASE(ELEMENT_INT8, uint8_t);
        COMPARE_CASE(ELEMENT_INT16, uint16_t);
        COMPARE_CASE(ELEMENT_INT32, uint32_t);
        COMPARE_CASE(ELEMENT_INT64, uint64_t);
        COMPARE_CASE(ELEMENT_UINT8, uint8_t);
        COMPARE_CASE(ELEMENT_UINT16, uint16_t);
        COMPARE_CASE(ELEMENT_UINT32, uint32_t);
        COMPARE_CASE(ELEMENT_UINT64, uint64_t);
        COMPARE_CASE(ELEMENT_FLOAT16, uint16_t);
        COMPARE_CASE(ELEMENT_FLOAT32, float);
        COMPARE_CASE(ELEMENT_FLOAT64, double);
        COMPARE_CASE(ELEMENT_COMPLEX64, float, 2);
        COMPARE_CASE(ELEMENT_COMPLEX128, double, 2);
    default:
        return cudaErrorInvalidValue;
    }
}

cudaError_t launch_collect(Grid grid, Totals *sum, double *norms)
{
    LAUNCH(collect, 1, grid.stream)(grid.totals, grid.blocks, sum, norms);
    return cudaGetLastError();
}

cudaError_t launch_perturb(Grid grid, ElementType type, void *values, const double *draws,
                           uint64_t count, double size, double typical)
{
    switch (type) {
    case ELEMENT_FLOAT32:
        return perturb_as<float, 1>(grid, values, draws, count, size, typical);
    case ELEMENT_FLOAT64:
        return perturb_as<double, 1>(grid, values, draws, count, size, typical);
    case ELEMENT_COMPLEX64:
        return perturb_as<float, 2>(grid, values, draws, count, size, typical);
    case ELEMENT_COMPLEX128:
        return perturb_as<double, 2>(grid, values, draws, count, size, typical);
    default:
        return cudaErrorInvalidValue;
    }
}
