/* Errors and devices. */
#include "tests/gpu/simulator/device/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static _Thread_local int current;
static _Thread_local cudaError_t last_error;
static _Thread_local const char *refusal;
static int countdown;
static const char *failed_call;

bool simulator_is_set(const char *variable)
{
    const char *value = getenv(variable);

    return value && strcmp(value, "1") == 0;
}

bool simulator_is_strict(void)
{
    static int is_strict = -1;

    if (is_strict < 0)
        is_strict = simulator_is_set("SIMULATOR_STRICT");
    return is_strict;
}

void simulator_require(bool condition, const char *rule)
{
    if (condition)
        return;
    (void)fprintf(stderr, "the stand-in device requires that %s\n", rule);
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

double simulator_seconds(void)
{
    struct timespec now;

    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

cudaError_t simulator_set_last_error(cudaError_t status)
{
    return last_error = status;
}

cudaError_t simulator_refuse(const char *reason)
{
    refusal = reason;
    return cudaErrorInvalidValue;
}

cudaError_t simulator_unsupported(void)
{
    return simulator_refuse("the stand-in device lacks this call");
}

const char *cudaGetErrorName(cudaError_t error)
{
    if (error == cudaErrorMemoryAllocation)
        return "cudaErrorMemoryAllocation";
    return error == cudaErrorInvalidValue ? "cudaErrorInvalidValue" : "cudaErrorUnknown";
}

const char *cudaGetErrorString(cudaError_t error)
{
    if (error == cudaErrorInvalidValue && refusal)
        return refusal;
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
    RUNTIME_MAY_FAIL();
    *driverVersion = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    return cudaDriverGetVersion(runtimeVersion);
}

static int device_count(void)
{
    return simulator_is_strict() ? SIMULATED_GPUS : 1;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    RUNTIME_MAY_FAIL();
    *count = device_count();
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device)
{
    RUNTIME_MAY_FAIL();
    *device = current;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    bool exists = device >= 0 && device < device_count();

    RUNTIME_MAY_FAIL();
    simulator_require(exists || !simulator_is_strict(), "the device exists");
    if (!exists)
        return simulator_refuse("there is no such device");
    current = device;
    return cudaSuccess;
}

/* Those that are left out are 0, which for a feature means that it is absent. */
static const int ATTRIBUTES[cudaDevAttrMax] = {
    [cudaDevAttrComputeCapabilityMajor] = 9,
    [cudaDevAttrWarpSize] = 32,
    [cudaDevAttrMaxThreadsPerBlock] = MOST_BLOCK_THREADS,
    [cudaDevAttrMaxThreadsPerMultiProcessor] = MOST_BLOCK_THREADS,
    [cudaDevAttrMaxBlockDimX] = MOST_BLOCK_THREADS,
    [cudaDevAttrMaxBlockDimY] = MOST_BLOCK_THREADS,
    [cudaDevAttrMaxBlockDimZ] = 64,
    [cudaDevAttrMaxGridDimX] = 0x7fffffff,
    [cudaDevAttrMaxGridDimY] = 0xffff,
    [cudaDevAttrMaxGridDimZ] = 0xffff,
    [cudaDevAttrMaxSharedMemoryPerBlock] = MOST_SHARED_BYTES,
    [cudaDevAttrMaxSharedMemoryPerBlockOptin] = MOST_SHARED_BYTES,
};

static int attribute_of(int device, enum cudaDeviceAttr attribute)
{
    if (attribute == cudaDevAttrMultiProcessorCount)
        return 1 + device % 2;
    return attribute < cudaDevAttrMax ? ATTRIBUTES[attribute] : 0;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    RUNTIME_MAY_FAIL();
    *value = attribute_of(device, attr);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    *prop = (struct cudaDeviceProp){
        .name = "stand-in device",
        .major = ATTRIBUTES[cudaDevAttrComputeCapabilityMajor],
        .warpSize = ATTRIBUTES[cudaDevAttrWarpSize],
        .maxThreadsPerBlock = MOST_BLOCK_THREADS,
        .maxThreadsPerMultiProcessor = MOST_BLOCK_THREADS,
        .sharedMemPerBlock = MOST_SHARED_BYTES,
        .multiProcessorCount = attribute_of(device, cudaDevAttrMultiProcessorCount),
    };
    return cudaMemGetInfo(&(size_t){0}, &prop->totalGlobalMem);
}
