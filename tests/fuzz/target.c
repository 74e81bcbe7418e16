/* libFuzzer's entry point; tests/fuzz/run.py builds and runs it. */
#include "tests/fuzz/exercise.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    const char *problem =
        exercise(arena, (Bytes){text_slice(arena, (const char *)data, size), size});

    if (problem) {
        (void)fprintf(stderr, "fault: %s\n", problem);
        abort();
    }
    arena_free(arena);
    return 0;
}
