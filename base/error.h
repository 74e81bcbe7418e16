/* A failure, as the sentence that the user will read: the place, the cause and what to do next. */
#ifndef NUMLIFT_BASE_ERROR_H
#define NUMLIFT_BASE_ERROR_H

#include "base/text.h"

typedef struct {
    char message[4096];
} Error;

void error_set(Error *self, const char *format, ...) PRINTF_LIKE(2);

/* For `return fail(error, ...);` in a function that returns whether it worked. */
#define fail(error, ...) (error_set((error), __VA_ARGS__), false)

#endif
