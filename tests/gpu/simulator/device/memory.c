/* Allocations and copies. */
#include "tests/gpu/simulator/device/device.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STRICT_ALIGNMENT = 16, HEAP_ALIGNMENT = 512, UNWRITTEN = 0x5a };

typedef struct {
    char *start;
    size_t size; /* less the guard page after it, if there is one */
    int gpu;
} Allocation;

static void *allocations; /* a search tree */
static pthread_mutex_t allocations_lock = PTHREAD_MUTEX_INITIALIZER;
static int exposed = NO_GPU;

/* Those that overlap are equal. */
static int compare_places(const void *left, const void *right)
{
    const Allocation *a = left, *b = right;

    if ((uintptr_t)a->start + a->size <= (uintptr_t)b->start)
        return -1;
    return (uintptr_t)b->start + b->size <= (uintptr_t)a->start;
}

static Allocation *allocation_of(const void *pointer)
{
    (void)pthread_mutex_lock(&allocations_lock);
    Allocation **node = tfind(&(Allocation){(char *)pointer, 1, 0}, &allocations, compare_places);
    Allocation *found = node ? *node : NULL;
    (void)pthread_mutex_unlock(&allocations_lock);
    return found;
}

static void protect(const void *node, VISIT visit, int depth)
{
    const Allocation *at = *(Allocation *const *)node;
    int access = exposed == EVERY_GPU || exposed == at->gpu ? PROT_READ | PROT_WRITE : PROT_NONE;

    (void)depth;
    if (visit == leaf || visit == postorder)
        simulator_require(!mprotect(at->start, at->size, access), "mprotect works");
}

void simulator_expose(int gpu)
{
    exposed = gpu;
    if (simulator_is_strict())
        twalk(allocations, protect);
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* The bytes that were asked for end where a guard page starts. */
static void *map_pages(Allocation *self, size_t size)
{
    size_t used = (size + STRICT_ALIGNMENT - 1) & -(size_t)STRICT_ALIGNMENT;

    self->size = (used / page_size() + 1) * page_size();
    self->start =
        mmap(NULL, self->size + page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (self->start == MAP_FAILED || mprotect(self->start, self->size, PROT_READ | PROT_WRITE))
        return NULL;
    return self->start + self->size - used;
}

static void *take_from_heap(Allocation *self, size_t size)
{
    self->size = (size / HEAP_ALIGNMENT + 1) * HEAP_ALIGNMENT;
    return self->start = aligned_alloc(HEAP_ALIGNMENT, self->size);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    *free = *total = (size_t)sysconf(_SC_PHYS_PAGES) * page_size() / 2;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    Allocation made = {.gpu = simulator_current()};
    size_t most;

    RUNTIME_MAY_FAIL();
    (void)cudaMemGetInfo(&most, &most);
    if (size > most)
        return cudaErrorMemoryAllocation;
    *devPtr = simulator_is_strict() ? map_pages(&made, size) : take_from_heap(&made, size);
    if (!*devPtr)
        return cudaErrorMemoryAllocation;
    memset(made.start, UNWRITTEN, made.size);

    Allocation *kept = malloc(sizeof made);
    if (!kept)
        abort();
    *kept = made;
    (void)pthread_mutex_lock(&allocations_lock);
    simulator_require(tsearch(kept, &allocations, compare_places), "tsearch works");
    (void)pthread_mutex_unlock(&allocations_lock);
    simulator_expose(NO_GPU);
    return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr)
{
    Allocation *found = allocation_of(devPtr);

    if (!found)
        return devPtr ? simulator_refuse("that memory is not a device's") : cudaSuccess;
    (void)pthread_mutex_lock(&allocations_lock);
    (void)tdelete(found, &allocations, compare_places);
    (void)pthread_mutex_unlock(&allocations_lock);
    if (simulator_is_strict())
        simulator_require(!munmap(found->start, found->size + page_size()), "munmap works");
    else
        free(found->start);
    free(found);
    return cudaSuccess;
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned int flags)
{
    (void)flags;
    *pHost = malloc(size);
    return *pHost ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeHost(void *ptr)
{
    free(ptr);
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
    const Allocation *found = allocation_of(ptr);

    RUNTIME_MAY_FAIL();
    *attributes = (struct cudaPointerAttributes){.type = found ? cudaMemoryTypeDevice
                                                               : cudaMemoryTypeUnregistered,
                                                 .device = found ? found->gpu : cudaInvalidDeviceId,
                                                 .devicePointer = found ? (void *)ptr : NULL};
    return cudaSuccess;
}

static cudaError_t copy(void *to, const void *from, size_t count)
{
    uintptr_t a = (uintptr_t)to, b = (uintptr_t)from;

    /* Every `x[i:] += y` ends by copying a view to itself, which no order of copying can harm. */
    if (a == b)
        return cudaSuccess;
    if ((a < b ? b - a : a - b) < count)
        return simulator_refuse("the source and destination of a cudaMemcpy overlap");
    simulator_expose(EVERY_GPU);
    memcpy(to, from, count);
    simulator_expose(NO_GPU);
    return cudaSuccess;
}

static void check_direction(const void *from, enum cudaMemcpyKind kind)
{
    bool says_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;

    simulator_require(kind == cudaMemcpyDefault || says_device == !!allocation_of(from),
                      "a copy goes the way that it says");
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    RUNTIME_MAY_FAIL();
    if (simulator_is_strict()) {
        const Allocation *source = allocation_of(src);
        check_direction(src, kind);
        simulator_require(!source || !simulator_is_busy(source->gpu), "a result is waited for");
    }
    return copy(dst, src, count);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    RUNTIME_MAY_FAIL();
    if (simulator_is_strict())
        check_direction(src, kind);
    /* An upload by the default stream reads nothing that another may still be writing. */
    if (stream || kind != cudaMemcpyHostToDevice)
        simulator_queue_here(stream);
    return copy(dst, src, count);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    simulator_queue_here(stream);
    simulator_expose(simulator_current());
    memset(devPtr, value, count);
    simulator_expose(NO_GPU);
    return cudaSuccess;
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count)
{
    return cudaMemsetAsync(devPtr, value, count, NULL);
}
