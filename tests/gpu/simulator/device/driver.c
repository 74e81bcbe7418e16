/* The driver's API, as far as CuPy calls it: modules and launches. */
#include "tests/gpu/simulator/device/compiler.h"
#include "tests/gpu/simulator/device/device.h"
#include "tests/gpu/simulator/device/grid.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* About what the optimising compiler takes. */
static const double SECONDS_BEFORE_OPTIMISING = 0.25;

struct CUfunc_st {
    CUmodule module;
    CUfunction next;
    const Kernel *kernel;
    double seconds;
    bool is_final;
    char symbol[];
};

struct CUmod_st {
    void *library;
    CUfunction functions;
    char source[];
};

static CUresult refuse(const char *reason)
{
    return (CUresult)simulator_refuse(reason);
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    *pStr = cudaGetErrorName((cudaError_t)error);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    *pStr = cudaGetErrorString((cudaError_t)error);
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    static char contexts[SIMULATED_GPUS];

    *pctx = (CUcontext)&contexts[simulator_current()];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    *device = simulator_current();
    return CUDA_SUCCESS;
}

/* The file holds C, which simulated_device/modules.py made of the PTX. */
CUresult cuModuleLoad(CUmodule *module, const char *fname)
{
    void *library = compiler_find(fname, TIER_OPTIMISED);
    size_t size = strlen(fname) + 1;

    if (!library)
        library = compiler_build(fname, TIER_QUICK);
    if (!library)
        return refuse("tcc is missing, or could not compile a kernel");
    *module = calloc(1, sizeof **module + size);
    if (!*module)
        return CUDA_ERROR_OUT_OF_MEMORY;
    (*module)->library = library;
    memcpy((*module)->source, fname, size);
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    while (hmod->functions) {
        CUfunction function = hmod->functions;
        hmod->functions = function->next;
        free(function);
    }
    (void)dlclose(hmod->library);
    free(hmod);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    size_t size = sizeof "kernel_" + strlen(name);
    CUfunction function = calloc(1, sizeof *function + size);

    if (!function)
        return CUDA_ERROR_OUT_OF_MEMORY;
    (void)snprintf(function->symbol, size, "kernel_%s", name);
    function->kernel = dlsym(hmod->library, function->symbol);
    function->module = hmod;
    function->next = hmod->functions;
    *hfunc = hmod->functions = function;
    return function->kernel ? CUDA_SUCCESS : refuse("the module has no such kernel");
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    if (attrib == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
        *pi = (int)hfunc->kernel->shared_bytes;
    else
        *pi = attrib == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? MOST_BLOCK_THREADS : 0;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *minGridSize, int *blockSize, CUfunction func,
                                          CUoccupancyB2DSize blockSizeToDynamicSMemSize,
                                          size_t dynamicSMemSize, int blockSizeLimit)
{
    (void)func, (void)blockSizeToDynamicSMemSize, (void)dynamicSMemSize;
    *minGridSize = 1;
    *blockSize = blockSizeLimit ? blockSizeLimit : MOST_BLOCK_THREADS;
    return CUDA_SUCCESS;
}

static void optimise_if_hot(CUfunction self)
{
    if (self->is_final || self->seconds < SECONDS_BEFORE_OPTIMISING || self->kernel->keeps_state)
        return;
    void *library = compiler_build(self->module->source, TIER_OPTIMISED);
    if (library)
        self->kernel = dlsym(library, self->symbol);
    self->is_final = true;
}

CUresult cuLaunchKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
                        unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
                        unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
                        void **kernelParams, void **extra)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    u64 threads = (u64)blockDimX * blockDimY * blockDimZ;

    if (!gridDimX || !gridDimY || !gridDimZ || !threads || threads > MOST_BLOCK_THREADS || extra ||
        f->kernel->shared_bytes + sharedMemBytes > MOST_SHARED_BYTES)
        return refuse("no device could run such a grid");
    (void)pthread_mutex_lock(&lock);
    optimise_if_hot(f);
    simulator_queue_here(hStream);
    simulator_expose(simulator_current());
    double start = simulator_seconds();
    bool ended = grid_run(f->kernel, (Triple){gridDimX, gridDimY, gridDimZ},
                          (Triple){blockDimX, blockDimY, blockDimZ}, (char **)kernelParams);
    f->seconds += simulator_seconds() - start;
    simulator_expose(NO_GPU);
    (void)pthread_mutex_unlock(&lock);
    return ended ? CUDA_SUCCESS : refuse("a kernel trapped");
}
