/* cuRAND's host API deals its output round 4,096 subsequences, so to keep one of them alone would
 * waste all the rest. But five words of a subsequence are its whole state. So cuRAND does the
 * seeding and the skips of 2^67, and Marsaglia's recurrence ("Xorshift RNGs", 2003) goes on from
 * there. */
#include "kernels/xorwow.h"

#include "kernels/libraries.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { CURAND_XORWOW = 101, STATE_WORDS = 5 };
/* One more than the state, to check the recurrence against cuRAND's own next word. */
enum { WORDS_TAKEN = (STATE_WORDS + 1) * XORWOW_SUBSEQUENCES };
static const uint32_t COUNTER_STEP = 362437;

typedef struct {
    int (*create)(void **generator, int kind);
    int (*seed)(void *generator, unsigned long long seed);
    int (*generate)(void *generator, uint32_t *words, size_t count);
    int (*destroy)(void *generator);
} Curand;

static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);

    memcpy(function, (const void *)&address, sizeof address);
    return address != NULL;
}

static bool load(Curand *self, const char *folders, char *why, size_t why_size)
{
    void *library = library_open("libcurand.so.10", folders, why, why_size);

    if (!library)
        return false;
    if (find(library, "curandCreateGeneratorHost", (void *)&self->create) &&
        find(library, "curandSetPseudoRandomGeneratorSeed", (void *)&self->seed) &&
        find(library, "curandGenerate", (void *)&self->generate) &&
        find(library, "curandDestroyGenerator", (void *)&self->destroy))
        return true;
    (void)snprintf(why, why_size, "libcurand.so.10 lacks cuRAND's host API");
    return false;
}

/* Gives cuRAND's status, which is 0 for success. */
static int take_words(const Curand *curand, uint64_t seed, uint32_t *words)
{
    void *generator = NULL;
    int status = curand->create(&generator, CURAND_XORWOW);

    if (status)
        return status;
    status = curand->seed(generator, seed);
    if (!status)
        status = curand->generate(generator, words, WORDS_TAKEN);
    int destroyed = curand->destroy(generator);
    return status ? status : destroyed;
}

/* The constants are those of curand_init. A skip of 2^67 leaves a 32-bit counter as it was. */
static uint32_t first_counter(uint64_t seed)
{
    uint32_t low = (uint32_t)seed ^ 0xaad26b49U, high = (uint32_t)(seed >> 32) ^ 0xf7dcefddU;

    return 6615241U + 1099087573U * low + 2591861531U * high;
}

static uint32_t mixed(uint32_t oldest, uint32_t newest)
{
    uint32_t folded = oldest ^ (oldest >> 2);

    return newest ^ (newest << 4) ^ folded ^ (folded << 1);
}

uint32_t xorwow_next(Xorwow *self)
{
    uint32_t *words = self->shifted, fresh = mixed(words[0], words[STATE_WORDS - 1]);

    for (size_t i = 0; i + 1 < STATE_WORDS; i++)
        words[i] = words[i + 1];
    words[STATE_WORDS - 1] = fresh;
    self->counter += COUNTER_STEP;
    return fresh + self->counter;
}

static void step_back(Xorwow *self)
{
    uint32_t *words = self->shifted;
    uint32_t oldest = words[STATE_WORDS - 1] ^ mixed(0, words[STATE_WORDS - 2]);

    /* x ^= x << k is undone by doing it again with k, 2k, 4k and so on. */
    for (unsigned shift = 1; shift < 32; shift *= 2)
        oldest ^= oldest << shift;
    for (unsigned shift = 2; shift < 32; shift *= 2)
        oldest ^= oldest >> shift;
    memmove(words + 1, words, (STATE_WORDS - 1) * sizeof *words);
    words[0] = oldest;
    self->counter -= COUNTER_STEP;
}

/* `words` is the subsequence's first word among all that cuRAND gave. */
static bool recover(uint64_t seed, const uint32_t *words, Xorwow *out)
{
    out->counter = first_counter(seed);
    for (size_t i = 0; i < STATE_WORDS; i++) {
        out->counter += COUNTER_STEP;
        out->shifted[i] = words[i * XORWOW_SUBSEQUENCES] - out->counter;
    }
    bool continues = xorwow_next(out) == words[(size_t)STATE_WORDS * XORWOW_SUBSEQUENCES];
    for (size_t i = 0; i <= STATE_WORDS; i++)
        step_back(out);
    return continues;
}

bool xorwow_start(uint64_t seed, Xorwow *out, size_t count, const char *folders, char *why,
                  size_t why_size)
{
    uint32_t words[WORDS_TAKEN];
    Curand curand;

    if (count > XORWOW_SUBSEQUENCES) {
        (void)snprintf(why, why_size, "cuRAND's host API can emulate at most %d GPUs",
                       XORWOW_SUBSEQUENCES);
        return false;
    }
    if (!load(&curand, folders, why, why_size))
        return false;
    int status = take_words(&curand, seed, words);
    if (status) {
        (void)snprintf(why, why_size, "cuRAND's host generator failed with status %d", status);
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!recover(seed, words + i, &out[i])) {
            (void)snprintf(why, why_size, "this cuRAND orders its XORWOW output in an unknown way");
            return false;
        }
    }
    return true;
}
