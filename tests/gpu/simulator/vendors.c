/* What the plug-in calls of cuBLAS, NCCL and cuRAND, to the prototypes of NVIDIA's headers. */
#include "tests/gpu/simulator/simulator.h"

#include <cublas_v2.h>
#include <curand.h>
#include <dlfcn.h>
#include <math.h>
#include <nccl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MAY_FAIL(status)                                                                           \
    if (simulator_fails(__func__))                                                                 \
    return (status)

struct cublasContext {
    int gpu;
    cudaStream_t stream;
    cublasPointerMode_t mode;
};

const char *cublasGetStatusString(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_INTERNAL_ERROR ? "a simulated failure" : "another error";
}

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle)
{
    static struct cublasContext handles[SIMULATED_GPUS];

    MAY_FAIL(CUBLAS_STATUS_INTERNAL_ERROR);
    *handle = &handles[simulator_current()];
    **handle = (struct cublasContext){.gpu = simulator_current()};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t streamId)
{
    MAY_FAIL(CUBLAS_STATUS_INTERNAL_ERROR);
    handle->stream = streamId;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode)
{
    MAY_FAIL(CUBLAS_STATUS_INTERNAL_ERROR);
    handle->mode = mode;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDnrm2_v2(cublasHandle_t handle, int n, const double *x, int incx,
                              double *result)
{
    double norm = 0;

    MAY_FAIL(CUBLAS_STATUS_INTERNAL_ERROR);
    simulator_require(handle->gpu == simulator_current(), "cuBLAS is used on its own GPU");
    simulator_queue(handle->stream, handle->gpu);
    simulator_expose(handle->gpu);
    for (ptrdiff_t i = 0; i < n; i++)
        norm = hypot(norm, x[i * incx]);
    simulator_expose(handle->mode == CUBLAS_POINTER_MODE_DEVICE ? handle->gpu : NO_GPU);
    *result = norm;
    simulator_expose(NO_GPU);
    return CUBLAS_STATUS_SUCCESS;
}

enum { MOST_COLLECTIVES = 8, MOST_WORDS = 64 };

typedef union {
    uint64_t integer;
    double real;
} Word;

typedef struct {
    const Word *send;
    Word *receive;
    size_t count;
    ncclDataType_t type;
    ncclRedOp_t reduction; /* ncclNumOps to gather */
} Collective;

static struct ncclComm {
    int gpu;
    size_t queued;
    Collective queue[MOST_COLLECTIVES];
} ranks[SIMULATED_GPUS];
static int rank_count;
static bool is_grouped;

const char *ncclGetErrorString(ncclResult_t result)
{
    return result == ncclInternalError ? "a simulated failure" : "another error";
}

ncclResult_t ncclCommInitAll(ncclComm_t *comm, int ndev, const int *devlist)
{
    MAY_FAIL(ncclInternalError);
    simulator_require(!rank_count, "old communicators are given up");
    for (; rank_count < ndev; rank_count++) {
        for (int other = 0; other < rank_count; other++)
            simulator_require(devlist[other] != devlist[rank_count], "each rank has its own GPU");
        ranks[rank_count] = (struct ncclComm){.gpu = devlist[rank_count]};
        comm[rank_count] = &ranks[rank_count];
    }
    return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t comm)
{
    comm->gpu = NO_GPU;
    rank_count--;
    MAY_FAIL(ncclInternalError);
    return ncclSuccess;
}

ncclResult_t ncclGroupStart(void)
{
    MAY_FAIL(ncclInternalError);
    simulator_require(!is_grouped, "each group is ended");
    is_grouped = true;
    return ncclSuccess;
}

static ncclResult_t enqueue(ncclComm_t comm, cudaStream_t stream, Collective collective)
{
    simulator_require(is_grouped && comm->queued < MOST_COLLECTIVES, "collectives are in a group");
    simulator_queue(stream, comm->gpu);
    comm->queue[comm->queued++] = collective;
    return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void *sendbuff, void *recvbuff, size_t count,
                           ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                           cudaStream_t stream)
{
    MAY_FAIL(ncclInternalError);
    return enqueue(comm, stream, (Collective){sendbuff, recvbuff, count, datatype, op});
}

ncclResult_t ncclAllGather(const void *sendbuff, void *recvbuff, size_t sendcount,
                           ncclDataType_t datatype, ncclComm_t comm, cudaStream_t stream)
{
    MAY_FAIL(ncclInternalError);
    return enqueue(comm, stream, (Collective){sendbuff, recvbuff, sendcount, datatype, ncclNumOps});
}

static Word reduced(const Collective *how, Word a, Word b)
{
    bool is_real = how->type == ncclFloat64;

    simulator_require(is_real || how->type == ncclUint64, "it knows the type");
    if (how->reduction == ncclSum)
        return is_real ? (Word){.real = a.real + b.real} : (Word){a.integer + b.integer};
    bool is_less = is_real ? a.real < b.real : a.integer < b.integer;
    return is_less == (how->reduction == ncclMin) ? a : b;
}

static void run_collective(size_t index)
{
    const Collective *how = &ranks[0].queue[index];
    bool gathers = how->reduction == ncclNumOps;
    Word result[MOST_WORDS] = {0};

    for (int rank = 0; rank < rank_count; rank++) {
        const Word *send = ranks[rank].queue[index].send;
        simulator_expose(ranks[rank].gpu);
        for (size_t i = 0; i < how->count; i++)
            if (gathers || !rank)
                result[rank * how->count + i] = send[i];
            else
                result[i] = reduced(how, result[i], send[i]);
    }
    for (int rank = 0; rank < rank_count; rank++) {
        simulator_expose(ranks[rank].gpu);
        memcpy(ranks[rank].queue[index].receive, result,
               (gathers ? rank_count : 1) * how->count * sizeof(Word));
    }
    simulator_expose(NO_GPU);
}

ncclResult_t ncclGroupEnd(void)
{
    bool works = !simulator_fails(__func__);

    for (int rank = 0; rank < rank_count; rank++)
        works &= ranks[rank].queued == ranks[0].queued;
    for (size_t index = 0; works && index < ranks[0].queued; index++)
        run_collective(index);
    for (int rank = 0; rank < rank_count; rank++)
        ranks[rank].queued = 0;
    is_grouped = false;
    return works ? ncclSuccess : ncclInternalError;
}

static void *curand;
static cudaStream_t curand_stream;

#define REAL(name) ((__typeof__(name) *)dlsym(curand, #name))

/* cuRAND's own host generators make the draws. */
static bool open_curand(void)
{
    const char *path = getenv("NUMLIFT_REAL_CURAND");

    if (!curand && path)
        curand = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    return curand;
}

curandStatus_t curandCreateGenerator(curandGenerator_t *generator, curandRngType_t rng_type)
{
    MAY_FAIL(CURAND_STATUS_INTERNAL_ERROR);
    simulator_require(open_curand(), "the real cuRAND was named");
    curand_stream = NULL;
    return REAL(curandCreateGeneratorHost)(generator, rng_type);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator)
{
    curandStatus_t status = REAL(curandDestroyGenerator)(generator);

    MAY_FAIL(CURAND_STATUS_INTERNAL_ERROR);
    return status;
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream)
{
    MAY_FAIL(CURAND_STATUS_INTERNAL_ERROR);
    curand_stream = stream;
    return generator ? CURAND_STATUS_SUCCESS : CURAND_STATUS_NOT_INITIALIZED;
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed)
{
    MAY_FAIL(CURAND_STATUS_INTERNAL_ERROR);
    return REAL(curandSetPseudoRandomGeneratorSeed)(generator, seed);
}

static void begin_draws(void)
{
    simulator_queue(curand_stream, simulator_current());
    simulator_expose(simulator_current());
}

static curandStatus_t end_draws(curandStatus_t status)
{
    simulator_expose(NO_GPU);
    return status;
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float *outputPtr, size_t num)
{
    MAY_FAIL(CURAND_STATUS_INTERNAL_ERROR);
    begin_draws();
    return end_draws(REAL(curandGenerateUniform)(generator, outputPtr, num));
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double *outputPtr,
                                           size_t num)
{
    MAY_FAIL(CURAND_STATUS_INTERNAL_ERROR);
    begin_draws();
    return end_draws(REAL(curandGenerateUniformDouble)(generator, outputPtr, num));
}
