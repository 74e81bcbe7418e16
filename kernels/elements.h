/* Reading elements from memory of any alignment. Inline, so that loops over them vectorise.
 * The CUDA plug-in compiles this too, as C++. */
#ifndef NUMLIFT_KERNELS_ELEMENTS_H
#define NUMLIFT_KERNELS_ELEMENTS_H

#include "kernels/compare.h"

#include <string.h>

#ifdef __CUDACC__
#define PER_ELEMENT static __host__ __device__ __forceinline__
#else
#define PER_ELEMENT static inline __attribute__((always_inline))
#endif

#ifdef __cplusplus
template <typename Type> PER_ELEMENT Type read_as(const char *data)
{
    Type value;

    memcpy(&value, data, sizeof value);
    return value;
}
#define READ(Type, data, index) read_as<Type>((data) + (index) * sizeof(Type))
#else
#define READ(Type, data, index)                                                                    \
    (*(Type *)memcpy(&(Type){0}, (data) + (index) * sizeof(Type), sizeof(Type)))
#endif

/* Moves the exponent and fraction into a float's, and rebiases by a product, which also
 * normalises subnormals. */
PER_ELEMENT float half_to_float(uint16_t half)
{
    uint32_t bits = (uint32_t)(half & 0x7fffU) << 13;
    float value;

    memcpy(&value, &bits, sizeof value);
    value *= 0x1p112F;
    memcpy(&bits, &value, sizeof bits);
    bits |= ((half & 0x7c00U) == 0x7c00U ? 0x7f800000U : 0) | (uint32_t)(half & 0x8000U) << 16;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A complex element counts as two. Integers beyond 2^53 and long doubles are rounded. */
PER_ELEMENT double read_double(ElementType type, const char *data, size_t index)
{
    switch (type) {
    case ELEMENT_BOOL:
        return data[index] != 0;
    case ELEMENT_INT8:
        return READ(int8_t, data, index);
    case ELEMENT_INT16:
        return READ(int16_t, data, index);
    case ELEMENT_INT32:
        return READ(int32_t, data, index);
    case ELEMENT_INT64:
        return (double)READ(int64_t, data, index);
    case ELEMENT_UINT8:
        return READ(uint8_t, data, index);
    case ELEMENT_UINT16:
        return READ(uint16_t, data, index);
    case ELEMENT_UINT32:
        return READ(uint32_t, data, index);
    case ELEMENT_UINT64:
        return (double)READ(uint64_t, data, index);
    case ELEMENT_FLOAT16:
        return half_to_float(READ(uint16_t, data, index));
    case ELEMENT_FLOAT32:
    case ELEMENT_COMPLEX64:
        return READ(float, data, index);
#ifndef __CUDACC__
    case ELEMENT_LONG_DOUBLE:
        return (double)READ(long double, data, index);
#endif
    default:
        return READ(double, data, index);
    }
}

#endif
