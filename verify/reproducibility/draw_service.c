#include "verify/reproducibility/draw_service.h"

#include "base/text.h"
#include "kernels/xorwow.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH_WORDS = 8192 };

static bool refuse(FILE *output, const char *cause)
{
    return fprintf(output, "%s\n", cause) > 0;
}

static bool start(char *arguments, FILE *output)
{
    Xorwow states[XORWOW_SUBSEQUENCES];
    char why[1024];
    uint64_t seed = strtoull(arguments, &arguments, 10);
    size_t count = strtoull(arguments, &arguments, 10);
    const char *folders = arguments + strspn(arguments, " ");

    if (!xorwow_start(seed, states, count, *folders ? folders : NULL, why, sizeof why))
        return refuse(output, why);
    return fputs("ok\n", output) >= 0 && fwrite(states, sizeof *states, count, output) == count;
}

static bool next(const char *arguments, FILE *input, FILE *output)
{
    uint32_t words[BATCH_WORDS];
    size_t left = strtoull(arguments, NULL, 10);
    Xorwow state;

    if (fread(&state, sizeof state, 1, input) != 1 || fputs("ok\n", output) < 0)
        return false;
    while (left) {
        size_t count = left < BATCH_WORDS ? left : BATCH_WORDS;
        for (size_t i = 0; i < count; i++)
            words[i] = xorwow_next(&state);
        if (fwrite(words, sizeof *words, count, output) != count)
            return false;
        left -= count;
    }
    return fwrite(&state, sizeof state, 1, output) == 1;
}

bool draw_service_run(FILE *input, FILE *output)
{
    char *line = NULL;
    size_t capacity = 0;
    bool sound = true;

    while (sound && getline(&line, &capacity, input) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (text_starts_with(line, "start "))
            sound = start(line + strlen("start "), output);
        else if (text_starts_with(line, "next "))
            sound = next(line + strlen("next "), input, output);
        else
            sound = refuse(output, "a request starts with `start` or `next`");
        sound = sound && fflush(output) == 0;
    }
    free(line);
    return sound;
}
