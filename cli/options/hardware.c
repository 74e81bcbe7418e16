/* The options that describe a machine, and the backend that follows from them. */
#include "cli/options/parser.h"
#include "cli/options/selection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int ascending(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

    return (a > b) - (a < b);
}

static bool read_counts(const Parser *self, FlagId id)
{
    enum { MOST = 65536 };
    IntegerList *counts = &self->options->run.counts;
    char *end = NULL;

    for (const char *at = flag_value(self, id); at; at = *end ? end + 1 : NULL) {
        int64_t count = strtol(at, &end, 10);
        bool is_new = true;
        if (count < 1 || count > MOST || (*end && *end != ','))
            return fail(self->error, "%s takes numbers from 1 to %d, as in 1,2,4, not `%s`",
                        flag_info(id)->name, MOST, flag_value(self, id));
        vec_each(earlier, *counts)
            is_new = is_new && *earlier != count;
        if (is_new)
            vec_push(self->arena, counts, count);
    }
    if (counts->count)
        qsort(counts->items, counts->count, sizeof *counts->items, ascending);
    return true;
}

/* "4e7", "40,000,000", "40M" or "4096x4096". */
static bool read_size(const Parser *self)
{
    static const char SUFFIXES[] = "kKmMgGbBtT";
    static const double SCALES[] = {1e3, 1e6, 1e9, 1e9, 1e12};
    const char *value = flag_value(self, FLAG_SIZE);
    Buffer digits = {.arena = self->arena};
    double size = 1;
    char *end = NULL;

    if (!value)
        return true;
    for (const char *at = value; *at; at++)
        buffer_add(&digits, *at == 'x' ? "*" : at, *at != '_' && *at != ',');
    do {
        size *= fmax(strtod(end ? end + 1 : buffer_text(&digits), &end), 0);
        const char *suffix = *end ? strchr(SUFFIXES, *end) : NULL;
        size *= suffix ? SCALES[(suffix - SUFFIXES) / 2] : 1;
        end += suffix != NULL;
    } while (*end == '*');
    self->options->size = round(size);
    return (!*end && isfinite(size) && size >= 1) ||
           fail(self->error,
                "--size takes a number of elements, as in 4e7, 40M or 4096x4096, not `%s`", value);
}

static bool read_assets(const Parser *self)
{
    vec_each(value, self->values[FLAG_HAVE])
        split_list(self->arena, *value, &self->options->have);
    vec_each(word, self->options->have)
        if (!text_among(*word, "input benchmark reference none"))
            return fail(self->error, "--have takes input, benchmark, reference or none, not `%s`",
                        *word);
    return true;
}

static bool read_machine(const Parser *self)
{
    static const char *const SYSTEMS[] = {"linux", "wsl2", "windows", "macos"};
    Options *options = self->options;
    double cuda = 0;

    if (!read_number(self, FLAG_CAPABILITY, false, &options->compute_capability) ||
        !read_number(self, FLAG_GPU_MEMORY, false, &options->gpu_memory) ||
        !read_number(self, FLAG_CUDA, false, &cuda) ||
        !read_count(self, FLAG_NODES, 1, &options->nodes))
        return false;
    if (options->compute_capability >= 20)
        return fail(self->error,
                    "--compute-capability takes a version such as 8.0 or 9.0, not `%s`",
                    flag_value(self, FLAG_CAPABILITY));
    options->gpu_memory *= 1e9;
    options->cuda_version = (int)fmin(fmax(cuda, cuda > 0), 1000);
    options->needs_same_bits = flag_value(self, FLAG_SAME_BITS) != NULL;
    options->os = flag_value(self, FLAG_OS) ? SYSTEMS[flag_choice(self, FLAG_OS)] : NULL;
    return read_size(self) && read_assets(self);
}

static bool read_backend(const Parser *self)
{
    static const Target BACKENDS[] = {TARGET_NUMPY, TARGET_CUPY, TARGET_CUPYNUMERIC};
    Options *options = self->options;
    RunOptions *run = &options->run;
    bool on_cpus = run->counts.count && !run->on_gpus;

    options->chose_backend = flag_value(self, FLAG_BACKEND) != NULL;
    run->backend = BACKENDS[flag_choice(self, FLAG_BACKEND)];
    run->launcher = flag_value(self, FLAG_LAUNCHER);
    run->nodes = options->nodes;
    run->may_emulate = run->on_gpus && !options->chose_backend && !options->port;
    /* `check` only measures the program as it is. */
    if (options->command == COMMAND_CHECK)
        return true;
    if (!options->chose_backend && (options->port || run->counts.count || run->launcher))
        run->backend = options->target;
    if (run->backend != TARGET_CUPYNUMERIC && (on_cpus || run->launcher))
        return fail(self->error, "%s needs the backend cupynumeric, not %s",
                    on_cpus ? "--cpus" : "--launcher", target_name(run->backend));
    if (run->backend == TARGET_NUMPY && run->counts.count)
        return fail(self->error, "--gpus needs the backend cupynumeric or cupy, not numpy");
    if (run->nodes > 1 && !run->launcher && run->kind != RUN_NONE)
        return fail(self->error, "a run on %d nodes needs --launcher, as in `--launcher mpirun`",
                    run->nodes);
    return !options->port || run->backend == options->target ||
           fail(self->error, "a port to %s cannot be verified on %s: leave --backend out",
                target_name(options->target), target_name(run->backend));
}

bool read_hardware(const Parser *self)
{
    self->options->run.on_gpus = flag_value(self, FLAG_GPUS) != NULL;
    if (self->options->run.on_gpus && flag_value(self, FLAG_CPUS))
        return fail(self->error, "--gpus and --cpus both say where to run: give one");
    return read_counts(self, FLAG_GPUS) && read_counts(self, FLAG_CPUS) && read_machine(self) &&
           read_backend(self);
}
