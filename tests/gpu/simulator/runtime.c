/* Devices, memory and streams. */
#include "tests/gpu/simulator/simulator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_ALLOCATIONS = 256, MOST_STREAMS = 64, ALIGNMENT = 16, UNWRITTEN = 0x5a };

#define MAY_FAIL()                                                                                 \
    if (simulator_fails(__func__))                                                                 \
    return last_error = cudaErrorUnknown

typedef struct {
    char *pages; /* NULL when the slot is free */
    size_t size; /* less the guard page after them */
    int gpu;
} Allocation;

struct CUstream_st {
    int gpu;
    bool is_busy;
};

static Allocation allocations[MOST_ALLOCATIONS];
static struct CUstream_st streams[MOST_STREAMS];
static int stream_count, current, countdown;
static const char *failed_call;
static cudaError_t last_error;

void simulator_require(bool condition, const char *rule)
{
    if (condition)
        return;
    (void)fprintf(stderr, "the simulated GPU requires that %s\n", rule);
    abort();
}

void simulator_fail_after(int calls)
{
    countdown = calls;
    failed_call = NULL;
}

const char *simulator_failed_call(void)
{
    return failed_call;
}

bool simulator_fails(const char *call)
{
    if (!countdown || --countdown)
        return false;
    failed_call = call;
    return true;
}

int simulator_current(void)
{
    return current;
}

void simulator_set_last_error(cudaError_t status)
{
    last_error = status;
}

void simulator_expose(int gpu)
{
    for (Allocation *at = allocations; at < allocations + MOST_ALLOCATIONS; at++) {
        int access = gpu == EVERY_GPU || gpu == at->gpu ? PROT_READ | PROT_WRITE : PROT_NONE;
        simulator_require(!at->pages || !mprotect(at->pages, at->size, access), "mprotect works");
    }
}

void simulator_queue(cudaStream_t stream, int gpu)
{
    simulator_require(stream && stream->gpu == gpu, "a stream is used on its own GPU");
    stream->is_busy = true;
}

static bool is_busy(int gpu)
{
    for (int i = 0; i < stream_count; i++)
        if (streams[i].is_busy && (gpu == EVERY_GPU || gpu == streams[i].gpu))
            return true;
    return false;
}

bool simulator_is_busy(void)
{
    return is_busy(EVERY_GPU);
}

static Allocation *allocation_of(const void *pointer)
{
    for (Allocation *at = allocations; at < allocations + MOST_ALLOCATIONS; at++)
        if (at->pages && (size_t)pointer - (size_t)at->pages < at->size)
            return at;
    return NULL;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaErrorUnknown ? "a simulated failure" : "another error";
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t status = last_error;

    last_error = cudaSuccess;
    return status;
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    MAY_FAIL();
    *driverVersion = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    MAY_FAIL();
    *count = SIMULATED_GPUS;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device)
{
    MAY_FAIL();
    *device = current;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    MAY_FAIL();
    simulator_require(device >= 0 && device < SIMULATED_GPUS, "the device exists");
    current = device;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    MAY_FAIL();
    simulator_require(attr == cudaDevAttrMultiProcessorCount, "it knows the attribute");
    *value = 1 + device % 2;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), used = (size + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
    Allocation *slot = allocations;

    MAY_FAIL();
    while (slot->pages)
        simulator_require(++slot < allocations + MOST_ALLOCATIONS, "memory is freed");
    *slot = (Allocation){.size = (used / page + 1) * page, .gpu = current};
    slot->pages = mmap(NULL, slot->size + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    simulator_require(slot->pages != MAP_FAILED, "mmap works");
    simulator_expose(current);
    memset(slot->pages, UNWRITTEN, slot->size);
    simulator_expose(NO_GPU);
    *devPtr = slot->pages + slot->size - used;
    return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr)
{
    Allocation *slot = allocation_of(devPtr);

    if (!slot || munmap(slot->pages, slot->size + (size_t)sysconf(_SC_PAGESIZE)) != 0)
        return cudaErrorInvalidValue;
    slot->pages = NULL;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
    const Allocation *slot = allocation_of(ptr);

    MAY_FAIL();
    *attributes = (struct cudaPointerAttributes){.type = slot ? cudaMemoryTypeDevice
                                                              : cudaMemoryTypeUnregistered,
                                                 .device = slot ? slot->gpu : cudaInvalidDeviceId};
    return cudaSuccess;
}

static cudaError_t copy(void *to, const void *from, size_t count)
{
    simulator_expose(EVERY_GPU);
    memcpy(to, from, count);
    simulator_expose(NO_GPU);
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    const Allocation *source = allocation_of(src);

    MAY_FAIL();
    simulator_require(kind == cudaMemcpyDefault || (kind == cudaMemcpyDeviceToHost) == !!source,
                      "a copy goes the way that it says");
    simulator_require(!source || !is_busy(source->gpu), "a result is waited for");
    return copy(dst, src, count);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    MAY_FAIL();
    simulator_require(kind == cudaMemcpyDefault, "it knows the direction");
    simulator_queue(stream, current);
    return copy(dst, src, count);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned int flags)
{
    MAY_FAIL();
    simulator_require(flags == cudaStreamNonBlocking && stream_count < MOST_STREAMS,
                      "streams are few, and do not block");
    *pStream = &streams[stream_count++];
    (*pStream)->gpu = current;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    MAY_FAIL();
    stream->is_busy = false;
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
    MAY_FAIL();
    for (int i = 0; i < stream_count; i++)
        streams[i].is_busy &= streams[i].gpu != current;
    return cudaSuccess;
}
