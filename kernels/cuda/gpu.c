#include "kernels/cuda/gpu.h"

#include "kernels/cuda/api.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Gpu gpus[MOST_GPUS];
static int callers_device;

const char *numlift_cuda_version(void)
{
    return NUMLIFT_VERSION;
}

bool numlift_cuda_search(const char *folders, Error *error)
{
    (void)pthread_mutex_lock(&lock);
    bool worked = vendor_search(folders, error);
    (void)pthread_mutex_unlock(&lock);
    return worked;
}

bool numlift_cuda_count(int *count, Error *error)
{
    int driver = 0;

    /* A failure leaves it unwritten. */
    *count = 0;
    if (!CUDA(error, cudaDriverGetVersion, &driver))
        return false;
    if (!driver)
        return fail(error, "no NVIDIA driver is installed");
    return CUDA(error, cudaGetDeviceCount, count) && (*count || fail(error, "there is no GPU"));
}

bool gpus_enter(Error *error)
{
    (void)pthread_mutex_lock(&lock);
    if (CUDA(error, cudaGetDevice, &callers_device))
        return true;
    (void)pthread_mutex_unlock(&lock);
    return false;
}

/* Setting a device makes a context on it, which takes memory, so it is done only when need be. */
static bool make_current(int ordinal, Error *error)
{
    int current = 0;

    return CUDA(error, cudaGetDevice, &current) &&
           (current == ordinal || CUDA(error, cudaSetDevice, ordinal));
}

bool gpus_leave(bool worked, Error *error)
{
    Error later;
    bool restored = make_current(callers_device, worked ? error : &later);

    (void)pthread_mutex_unlock(&lock);
    return worked && restored;
}

bool gpu_select(const Gpu *self, Error *error)
{
    return make_current(self->ordinal, error);
}

bool gpu_holding(const void *pointer, int *ordinal, Error *error)
{
    struct cudaPointerAttributes found;

    if (!CUDA(error, cudaPointerGetAttributes, &found, pointer))
        return false;
    bool on_gpu = found.type == cudaMemoryTypeDevice || found.type == cudaMemoryTypeManaged;
    *ordinal = on_gpu && found.device >= 0 ? found.device : ON_HOST;
    return true;
}

/* Each part is kept once made, so that a later call takes up where a failure left off. */
static bool allocate(void *pointer, size_t size, Error *error)
{
    void *memory = NULL;

    memcpy(&memory, pointer, sizeof memory);
    if (!memory && !CUDA(error, cudaMalloc, &memory, size))
        return false;
    memcpy(pointer, &memory, sizeof memory);
    return true;
}

static bool prepare(Gpu *self, Error *error)
{
    cudaStream_t stream = self->grid.stream;
    int multiprocessors = 0;

    if (self->summary)
        return true;
    if (!stream && !CUDA(error, cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking))
        return false;
    self->grid.stream = stream;
    if (!CUDA(error, cudaDeviceGetAttribute, &multiprocessors, cudaDevAttrMultiProcessorCount,
              self->ordinal))
        return false;
    size_t blocks = self->grid.blocks = (unsigned)multiprocessors * BLOCKS_PER_MULTIPROCESSOR;
    return allocate(&self->grid.totals, blocks * sizeof(Totals), error) &&
           allocate(&self->block_norms, blocks * SQUARES * sizeof(double), error) &&
           allocate(&self->summary, sizeof(Summary), error);
}

Gpu *gpu_for(const void *array, ElementType type, Error *error)
{
    int ordinal = ON_HOST;

    if (!gpu_holding(array, &ordinal, error))
        return NULL;
    /* A bad address in a kernel would ruin the context, and with it the user's program. */
    if (ordinal == ON_HOST || ordinal >= MOST_GPUS || (uintptr_t)array % element_size(type)) {
        error_set(error, "the array is not aligned in the memory of one of the first %d GPUs",
                  MOST_GPUS);
        return NULL;
    }
    Gpu *self = &gpus[ordinal];
    self->ordinal = ordinal;
    bool is_ready =
        gpu_select(self, error) && CUDA(error, cudaDeviceSynchronize) && prepare(self, error);
    return is_ready ? self : NULL;
}

bool gpu_need_staging(Gpu *self, Error *error)
{
    return allocate(&self->staging, STAGING_BYTES, error);
}

bool gpu_need_cublas(Gpu *self, Error *error)
{
    cublasHandle_t handle = self->cublas;

    if (!handle && !(vendor_open_cublas(error) && CUBLAS(error, cublasCreate_v2, &handle)))
        return false;
    self->cublas = handle;
    /* Results stay on the GPU, so that no call waits. */
    return CUBLAS(error, cublasSetStream_v2, handle, self->grid.stream) &&
           CUBLAS(error, cublasSetPointerMode_v2, handle, CUBLAS_POINTER_MODE_DEVICE);
}
