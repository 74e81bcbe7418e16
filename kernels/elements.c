#include "kernels/block.h"

#include <float.h>
#include <string.h>

const ElementInfo ELEMENTS[ELEMENT_COUNT] = {
    [ELEMENT_BOOL] = {.name = "bool", .size = 1},
    [ELEMENT_INT8] = {.name = "int8", .size = 1},
    [ELEMENT_INT16] = {.name = "int16", .size = 2},
    [ELEMENT_INT32] = {.name = "int32", .size = 4},
    [ELEMENT_INT64] = {.name = "int64", .size = 8},
    [ELEMENT_UINT8] = {.name = "uint8", .size = 1},
    [ELEMENT_UINT16] = {.name = "uint16", .size = 2},
    [ELEMENT_UINT32] = {.name = "uint32", .size = 4},
    [ELEMENT_UINT64] = {.name = "uint64", .size = 8},
    [ELEMENT_FLOAT16] = {"float16", 2, 0x1p-10, 0x1p-14, false},
    [ELEMENT_FLOAT32] = {"float32", 4, FLT_EPSILON, FLT_MIN, false},
    [ELEMENT_FLOAT64] = {"float64", 8, DBL_EPSILON, DBL_MIN, false},
    [ELEMENT_LONG_DOUBLE] = {"longdouble", sizeof(long double), (double)LDBL_EPSILON, 0, false},
    [ELEMENT_COMPLEX64] = {"complex64", 8, FLT_EPSILON, FLT_MIN, true},
    [ELEMENT_COMPLEX128] = {"complex128", 16, DBL_EPSILON, DBL_MIN, true},
};

ElementType element_named(const char *name)
{
    int type = 0;

    while (type < ELEMENT_COUNT && strcmp(name, ELEMENTS[type].name) != 0)
        type++;
    return (ElementType)type;
}

size_t element_size(ElementType type)
{
    return ELEMENTS[type].size;
}
