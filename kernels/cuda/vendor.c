#include "kernels/cuda/vendor.h"

#include "kernels/libraries.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define QUOTED(text) #text
#define SONAME(name, major) "lib" name ".so." QUOTED(major)
#define SYMBOL(name) {#name, (void **)&vendor.name},

typedef struct {
    const char *name;
    void **pointer;
} Symbol;

Vendor vendor;
static char *searched;

bool vendor_search(const char *folders, Error *error)
{
    free(searched);
    searched = strdup(folders);
    return searched || fail(error, "out of memory");
}

static bool open_library(const char *soname, const Symbol *symbols, size_t count, Error *error)
{
    /* The last is set only when all are. */
    if (*symbols[count - 1].pointer)
        return true;
    void *library = library_open(soname, searched, error->message, sizeof error->message);
    if (!library)
        return false;
    for (size_t i = 0; i < count; i++) {
        *symbols[i].pointer = dlsym(library, symbols[i].name);
        if (!*symbols[i].pointer)
            return fail(error, "%s lacks %s: install a newer one", soname, symbols[i].name);
    }
    return true;
}

bool vendor_open_cublas(Error *error)
{
    static const Symbol SYMBOLS[] = {CUBLAS_FUNCTIONS(SYMBOL)};

    return open_library(SONAME("cublas", CUBLAS_VER_MAJOR), SYMBOLS, COUNT_OF(SYMBOLS), error);
}

bool vendor_open_curand(Error *error)
{
    static const Symbol SYMBOLS[] = {CURAND_FUNCTIONS(SYMBOL)};

    return open_library(SONAME("curand", CURAND_VER_MAJOR), SYMBOLS, COUNT_OF(SYMBOLS), error);
}

bool vendor_open_nccl(Error *error)
{
    static const Symbol SYMBOLS[] = {NCCL_FUNCTIONS(SYMBOL)};

    return open_library(SONAME("nccl", NCCL_MAJOR), SYMBOLS, COUNT_OF(SYMBOLS), error);
}

bool cuda_worked(cudaError_t status, const char *name, Error *error)
{
    if (status == cudaSuccess)
        return true;
    /* Or the next launch would be blamed for it. */
    (void)cudaGetLastError();
    return fail(error, "%s failed: %s", name, cudaGetErrorString(status));
}

bool cublas_worked(cublasStatus_t status, const char *name, Error *error)
{
    return status == CUBLAS_STATUS_SUCCESS ||
           fail(error, "%s failed: %s", name, vendor.cublasGetStatusString(status));
}

bool curand_worked(curandStatus_t status, const char *name, Error *error)
{
    return status == CURAND_STATUS_SUCCESS ||
           fail(error, "%s failed with cuRAND's status %d", name, (int)status);
}

bool nccl_worked(ncclResult_t status, const char *name, Error *error)
{
    return status == ncclSuccess ||
           fail(error, "%s failed: %s", name, vendor.ncclGetErrorString(status));
}
