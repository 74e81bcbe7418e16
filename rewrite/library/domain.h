/* The real arguments for which a function of `math` raises nothing. Outside them it may raise,
 * where its twin in NumPy gives a NaN or an infinity. */
#ifndef NUMLIFT_LIBRARY_DOMAIN_H
#define NUMLIFT_LIBRARY_DOMAIN_H

#include <stdbool.h>

typedef enum {
    DOMAIN_UNSTATED,
    DOMAIN_ALL,
    DOMAIN_NOT_INFINITE, /* sin */
    DOMAIN_FINITE,       /* floor, which also refuses a NaN */
    DOMAIN_NOT_NEGATIVE,
    DOMAIN_POSITIVE,
    DOMAIN_ABOVE_MINUS_ONE,
    DOMAIN_FROM_ONE,
    DOMAIN_UNIT,
    DOMAIN_OPEN_UNIT,
    DOMAIN_EXPONENT, /* exp, which overflows */
    DOMAIN_HYPERBOLIC,
    DOMAIN_DIVISION, /* the second is not zero, and for math.fmod the first is not infinite */
    DOMAIN_POWER,    /* the result is finite, or an argument is not */
    DOMAIN_COUNT
} Domain;

/* An end may be infinite, and then says whether that infinity is inside. */
typedef struct {
    double low, high;
    bool has_low, has_high, has_nan;
} DomainBounds;

/* NULL for a domain that is not an interval of one argument. */
const DomainBounds *domain_bounds(Domain self);
/* Whether one argument is certainly inside. */
bool domain_contains(Domain self, double number);
bool domain_has_every_finite(Domain self);

#endif
