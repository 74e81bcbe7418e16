/* Inputs and noise that cuRAND draws on the GPU. Philox, since it has no state to set up. */
#include "kernels/cuda/api.h"
#include "kernels/cuda/gpu.h"

typedef struct Request Request;

struct Request {
    ElementType type;
    char *values;
    size_t count;
    uint64_t seed;
    double size, typical;
    bool (*draw)(const Request *self, Gpu *gpu, curandGenerator_t generator, Error *error);
};

static bool draw_values(const Request *self, Gpu *gpu, curandGenerator_t generator, Error *error)
{
    (void)gpu;
    if (self->type == ELEMENT_FLOAT32)
        return CURAND(error, curandGenerateUniform, generator, (float *)self->values, self->count);
    return CURAND(error, curandGenerateUniformDouble, generator, (double *)self->values,
                  self->count);
}

static bool draw_noise(const Request *self, Gpu *gpu, curandGenerator_t generator, Error *error)
{
    size_t most = STAGING_BYTES / sizeof(double);
    bool worked = gpu_need_staging(gpu, error);

    for (size_t done = 0; worked && done < self->count; done += most) {
        size_t count = self->count - done < most ? self->count - done : most;
        worked = CURAND(error, curandGenerateUniformDouble, generator, gpu->staging, count) &&
                 CUDA(error, launch_perturb, gpu->grid, self->type,
                      self->values + done * element_size(self->type), gpu->staging, count,
                      self->size, self->typical);
    }
    return worked;
}

static bool serve(const Request *self, Error *error)
{
    Gpu *gpu = gpu_for(self->values, self->type, error);
    curandGenerator_t generator = NULL;
    Error later;

    if (!gpu || !vendor_open_curand(error) ||
        !CURAND(error, curandCreateGenerator, &generator, CURAND_RNG_PSEUDO_PHILOX4_32_10))
        return false;
    bool worked = CURAND(error, curandSetStream, generator, gpu->grid.stream) &&
                  CURAND(error, curandSetPseudoRandomGeneratorSeed, generator, self->seed) &&
                  self->draw(self, gpu, generator, error) &&
                  CUDA(error, cudaStreamSynchronize, gpu->grid.stream);
    return CURAND(worked ? error : &later, curandDestroyGenerator, generator) && worked;
}

static bool run(const Request *self, Error *error)
{
    return !self->count || (gpus_enter(error) && gpus_leave(serve(self, error), error));
}

bool numlift_cuda_fill(const char *dtype, void *values, size_t count, uint64_t seed, Error *error)
{
    Request request = {element_named(dtype), values, count, seed, .draw = draw_values};

    if (request.type != ELEMENT_FLOAT32 && request.type != ELEMENT_FLOAT64)
        return fail(error, "cuRAND does not draw %s", dtype);
    return run(&request, error);
}

bool numlift_cuda_perturb(const char *dtype, void *values, size_t count, uint64_t seed, double size,
                          double typical, Error *error)
{
    Request request = {element_named(dtype), values, count, seed, size, typical, draw_noise};

    if (request.type != ELEMENT_FLOAT32 && request.type != ELEMENT_FLOAT64 &&
        request.type != ELEMENT_COMPLEX64 && request.type != ELEMENT_COMPLEX128)
        return fail(error, "arrays of %s get no noise on a GPU", dtype);
    return run(&request, error);
}
