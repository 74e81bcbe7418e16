/* cuBLAS, cuRAND and NCCL, each opened when it is first needed: together they are most of a
 * gigabyte. Also the checks that turn any of their return codes, or CUDA's, into an Error. */
#ifndef NUMLIFT_KERNELS_CUDA_VENDOR_H
#define NUMLIFT_KERNELS_CUDA_VENDOR_H

#include "base/error.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <curand.h>
#include <nccl.h>

#define MUST_CHECK __attribute__((warn_unused_result))

#define CUBLAS_FUNCTIONS(X)                                                                        \
    X(cublasCreate_v2)                                                                             \
    X(cublasDnrm2_v2) X(cublasGetStatusString) X(cublasSetPointerMode_v2) X(cublasSetStream_v2)
#define CURAND_FUNCTIONS(X)                                                                        \
    X(curandCreateGenerator)                                                                       \
    X(curandDestroyGenerator)                                                                      \
    X(curandGenerateUniform)                                                                       \
    X(curandGenerateUniformDouble) X(curandSetPseudoRandomGeneratorSeed) X(curandSetStream)
#define NCCL_FUNCTIONS(X)                                                                          \
    X(ncclAllGather)                                                                               \
    X(ncclAllReduce)                                                                               \
    X(ncclCommAbort) X(ncclCommInitAll) X(ncclGetErrorString) X(ncclGroupEnd) X(ncclGroupStart)

/* The types come from NVIDIA's headers, so the compiler checks each call. */
#define VENDOR_POINTER(name) __typeof__(name) *(name);
typedef struct {
    CUBLAS_FUNCTIONS(VENDOR_POINTER)
    CURAND_FUNCTIONS(VENDOR_POINTER)
    NCCL_FUNCTIONS(VENDOR_POINTER)
} Vendor;

extern Vendor vendor;

MUST_CHECK bool vendor_search(const char *folders, Error *error);
MUST_CHECK bool vendor_open_cublas(Error *error);
MUST_CHECK bool vendor_open_curand(Error *error);
MUST_CHECK bool vendor_open_nccl(Error *error);

MUST_CHECK bool cuda_worked(cudaError_t status, const char *name, Error *error);
MUST_CHECK bool cublas_worked(cublasStatus_t status, const char *name, Error *error);
MUST_CHECK bool curand_worked(curandStatus_t status, const char *name, Error *error);
MUST_CHECK bool nccl_worked(ncclResult_t status, const char *name, Error *error);

/* Every call goes through one of these, and is true if it worked. */
#define CUDA(error, name, ...) cuda_worked(name(__VA_ARGS__), #name, error)
#define CUBLAS(error, name, ...) cublas_worked(vendor.name(__VA_ARGS__), #name, error)
#define CURAND(error, name, ...) curand_worked(vendor.name(__VA_ARGS__), #name, error)
#define NCCL(error, name, ...) nccl_worked(vendor.name(__VA_ARGS__), #name, error)

#endif
