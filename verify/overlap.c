#include "verify/overlap.h"

#include "base/files.h"
#include "base/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The new code and the probe may both need more than the original did. */
static const double MEMORY_MARGIN = 4;
/* Starting NumPy's threads keeps a second processor busy for a moment. */
static const double IDLE_THREADS_SHARE = 0.25;

/* A backend takes all the memory or the devices that it is given. */
static bool is_on_host(const RunRequest *request)
{
    return !request->placement || request->placement->backend == TARGET_NUMPY;
}

static double available_bytes(Arena *arena)
{
    static const char LABEL[] = "MemAvailable:";
    Bytes text;
    Error unavailable;
    const char *at =
        file_read(arena, "/proc/meminfo", &text, &unavailable) ? strstr(text.data, LABEL) : NULL;

    return at ? 1024 * strtod(at + strlen(LABEL), NULL) : 0;
}

size_t overlap_width(const Verifier *verifier, const RunRequest *requests, size_t count)
{
    const Run *sample = verifier->original_run;
    size_t width = 0;

    /* Several processes may meet at a port or in shared memory, which runs have in common. */
    if (!sample || sample->processes != 1 || sample->runtime || sample->kernels.version ||
        verifier->options.port || verifier->feed || !isolation_allows_overlap(verifier->isolation))
        return 1;
    double busy = ceil(sample->processor_seconds / sample->wall_seconds - IDLE_THREADS_SHARE);
    double room =
        fmin((double)parallel_width(0) / fmax(busy, 1),
             available_bytes(verifier->arena) / (MEMORY_MARGIN * (double)sample->peak_bytes));

    while (width < count && (double)width + 1 <= room && is_on_host(&requests[width]))
        width++;
    return width ? width : 1;
}
