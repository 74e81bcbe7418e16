/* Streams and events. Nothing is really queued: a stream only remembers that it was given work. */
#include "tests/gpu/simulator/device/device.h"

#include <stdlib.h>

enum { MOST_STREAMS = 1024 };

struct CUstream_st {
    int gpu;
    unsigned flags;
    bool exists, is_busy;
};

struct CUevent_st {
    double seconds;
    cudaStream_t stream;
};

static struct CUstream_st streams[MOST_STREAMS];
static int slots_used;

static bool is_default(cudaStream_t stream)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's handles are so defined */
    return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

void simulator_queue(cudaStream_t stream, int gpu)
{
    simulator_require(stream && stream->gpu == gpu, "a stream is used on its own GPU");
    /* The default stream waits for any other kind. */
    stream->is_busy = stream->flags == cudaStreamNonBlocking;
}

void simulator_queue_here(cudaStream_t stream)
{
    if (!is_default(stream))
        simulator_queue(stream, simulator_current());
    else if (simulator_is_strict())
        simulator_require(!simulator_is_busy(simulator_current()), "other streams are waited for");
}

bool simulator_is_busy(int gpu)
{
    for (int i = 0; i < slots_used; i++)
        if (streams[i].is_busy && (gpu == EVERY_GPU || gpu == streams[i].gpu))
            return true;
    return false;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned int flags)
{
    int slot = 0;

    RUNTIME_MAY_FAIL();
    while (streams[slot].exists)
        simulator_require(++slot < MOST_STREAMS, "streams are destroyed");
    slots_used += slot == slots_used;
    streams[slot] = (struct CUstream_st){simulator_current(), flags, true, false};
    *pStream = &streams[slot];
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *pStream)
{
    return cudaStreamCreateWithFlags(pStream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned int flags, int priority)
{
    (void)priority;
    return cudaStreamCreateWithFlags(pStream, flags);
}

/* Its work is still to be waited for, so it stays busy. */
cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    stream->exists = false;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    RUNTIME_MAY_FAIL();
    if (!is_default(stream))
        stream->is_busy = false;
    return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return cudaStreamSynchronize(stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags)
{
    (void)stream, (void)flags;
    return cudaEventSynchronize(event);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
{
    (void)stream;
    *pCaptureStatus = cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
    RUNTIME_MAY_FAIL();
    for (int i = 0; i < slots_used; i++)
        streams[i].is_busy &= streams[i].gpu != simulator_current();
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags)
{
    (void)flags;
    *event = calloc(1, sizeof **event);
    return *event ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    free(event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    *event = (struct CUevent_st){simulator_seconds(), stream};
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return cudaStreamSynchronize(event->stream);
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    (void)event;
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    *ms = (float)(1e3 * (end->seconds - start->seconds));
    return cudaSuccess;
}
