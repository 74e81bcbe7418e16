/* Gates 1, 3 and 6, and what follows from all six. */
#include "assess/gates/judging.h"
#include "rewrite/library/cuda.h"

enum { MANY_BLOCKERS = 3 };

static const double PILOT_MEMORY = 80e9;

static const char *const GATE_NAMES[GATE_COUNT] = {
    "Hardware", "Size", "Shape of the work", "Compute pattern", "Boundary cost", "Operations",
};

const char *readiness_name(Readiness verdict)
{
    return (const char *[]){"READY", "LIGHT REFACTOR", "SIGNIFICANT REFACTOR",
                            "NOT RECOMMENDED"}[verdict];
}

const char *course_name(Course course)
{
    return (const char *[]){"strong go", "pilot first", "no go"}[course];
}

const char *gate_status_name(GateStatus status)
{
    return (const char *[]){"pass", "fail", "unknown"}[status];
}

const char *size_source_name(SizeSource source)
{
    return (const char *[]){"assumed", "given", "source", "measured"}[source];
}

GpuCounts premises_gpus(Arena *arena, const Premises *self)
{
    int64_t nodes = self->nodes ? self->nodes : 1, most = self->target == TARGET_CUPY ? 1 : 4;
    GpuCounts counts = {0};

    vec_each(count, self->counts)
        vec_push(arena, &counts, *count * nodes);
    for (int64_t count = 1; !self->counts.count && count <= most; count *= 2)
        vec_push(arena, &counts, count * nodes);
    return counts;
}

int64_t most_gpus(GpuCounts counts)
{
    return counts.count ? counts.items[counts.count - 1] : 1;
}

void set_gate(const Judge *self, int gate, GateStatus status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    self->out->gates[gate] =
        (Gate){GATE_NAMES[gate], status, text_vformat(self->arena, format, arguments)};
    va_end(arguments);
}

void add_to_gate(const Judge *self, int gate, const char *format, ...)
{
    const char **reason = &self->out->gates[gate].reason;
    va_list arguments;

    va_start(arguments, format);
    *reason =
        text_format(self->arena, "%s %s", *reason, text_vformat(self->arena, format, arguments));
    va_end(arguments);
}

void add_default(const Judge *self, const char *text)
{
    vec_push(self->arena, &self->out->defaults, text);
}

static double total_memory(const Judge *self)
{
    return self->premises->gpu_memory * (double)most_gpus(self->gpus);
}

static bool suits_only_a_pilot(const Judge *self)
{
    return total_memory(self) > 0 && total_memory(self) < PILOT_MEMORY;
}

static double needed_capability(const Premises *premises)
{
    return oldest_capability(premises->target, premises->cuda_version);
}

/* Whether the GPUs are too old for CUDA 13, and the user has not said which CUDA it will be. */
static bool needs_older_cuda(const Premises *premises)
{
    return !premises->cuda_version &&
           premises->compute_capability < oldest_capability(premises->target, NEWEST_CUDA);
}

static const char *systems_for(Target target)
{
    return target == TARGET_CUPY ? "Linux, WSL2 or Windows" : "Linux or WSL2";
}

static StringList hardware_faults(const Judge *self)
{
    const Premises *premises = self->premises;
    Arena *arena = self->arena;
    const char *systems = premises->target == TARGET_CUPY ? "linux wsl2 windows" : "linux wsl2";
    double oldest = needed_capability(premises);
    StringList faults = {0};

    if (premises->compute_capability > 0 && premises->compute_capability < oldest)
        vec_push(arena, &faults,
                 text_format(arena, "compute capability %.1f or more, not %.1f", oldest,
                             premises->compute_capability));
    if (premises->cuda_version && premises->cuda_version != OLDEST_CUDA &&
        premises->cuda_version != NEWEST_CUDA)
        vec_push(arena, &faults,
                 text_format(arena, "CUDA 12 or 13, not %d", premises->cuda_version));
    if (premises->os && !text_among(premises->os, systems))
        vec_push(arena, &faults,
                 text_format(arena, "%s, not %s", systems_for(premises->target), premises->os));
    return faults;
}

static void judge_hardware(const Judge *self)
{
    const Premises *premises = self->premises;
    StringList faults = hardware_faults(self);

    if (faults.count)
        set_gate(self, GATE_HARDWARE, GATE_FAIL, "A port needs %s.",
                 text_join(self->arena, faults, "; and "));
    else if (premises->compute_capability > 0)
        set_gate(self, GATE_HARDWARE, GATE_PASS, "Compute capability %.1f meets the %.1f needed.",
                 premises->compute_capability, needed_capability(premises));
    else
        set_gate(self, GATE_HARDWARE, GATE_UNKNOWN,
                 "A port needs compute capability %.1f or more (--compute-capability), CUDA 12 or "
                 "13, and %s. This machine is not taken for the target.",
                 needed_capability(premises), systems_for(premises->target));
    if (!faults.count && needs_older_cuda(premises))
        add_to_gate(self, GATE_HARDWARE, "GPUs under %.1f need CUDA 12, not 13.",
                    oldest_capability(premises->target, NEWEST_CUDA));
    if (suits_only_a_pilot(self))
        add_to_gate(self, GATE_HARDWARE,
                    "%s of GPU memory in all, under 80 GB, suits a pilot only.",
                    figure_bytes(self->arena, total_memory(self)));
    if (premises->on_cpus)
        add_to_gate(self, GATE_HARDWARE,
                    "The gates are about GPUs, so each CPU is counted as one.");
}

static void add_hardware_defaults(const Judge *self)
{
    const Premises *premises = self->premises;

    if (!premises->nodes)
        add_default(self, "one node (--nodes)");
    if (!premises->counts.count)
        add_default(self,
                    premises->target == TARGET_CUPY ? "1 GPU (--gpus)" : "1 to 4 GPUs (--gpus)");
    if (self->out->gates[GATE_HARDWARE].status != GATE_PASS)
        return;
    if (!premises->cuda_version)
        add_default(self,
                    needs_older_cuda(premises) ? "CUDA 12 (--cuda)" : "CUDA 12 or 13 (--cuda)");
    if (!premises->os)
        add_default(self, text_format(self->arena, "%s (--os)", systems_for(premises->target)));
    if (premises->gpu_memory <= 0)
        add_default(self, "80 GB of GPU memory or more (--gpu-memory)");
}

static Readiness readiness_of_code(const Tally *tally)
{
    Readiness verdict =
        tally->blockers || tally->refactors || tally->mended_gaps ? LIGHT_REFACTOR : READY;

    if (tally->uses_mpi || tally->hot_blockers >= MANY_BLOCKERS)
        return SIGNIFICANT_REFACTOR;
    return tally->gaps ? verdict + 1 : verdict;
}

static void judge_shape(const Judge *self)
{
    const Tally *tally = self->tally;
    Arena *arena = self->arena;
    StringList parts = {0};

    if (tally->blockers)
        vec_push(arena, &parts,
                 text_format(arena, "%s (%s in repeated code)",
                             figure_of(arena, tally->blockers, "blocker"),
                             figure_count(arena, (double)tally->hot_blockers)));
    if (tally->refactors)
        vec_push(arena, &parts,
                 text_format(arena, "%s to refactor", figure_of(arena, tally->refactors, "place")));
    if (tally->mended_gaps)
        vec_push(arena, &parts,
                 text_format(arena, "%s that numlift mends",
                             figure_of(arena, tally->mended_gaps, "missing API")));
    if (tally->gaps)
        vec_push(arena, &parts,
                 text_format(arena, "%s of a missing API that numlift cannot mend",
                             figure_of(arena, tally->gaps, "use")));
    set_gate(self, GATE_SHAPE, readiness_of_code(tally) > LIGHT_REFACTOR ? GATE_FAIL : GATE_PASS,
             "%s.",
             parts.count ? prose_list(arena, parts) : "No blockers, and nothing to refactor");
    if (tally->gaps && !tally->uses_mpi && tally->hot_blockers < MANY_BLOCKERS)
        add_to_gate(self, GATE_SHAPE, "Such a gap lowers the verdict one step.");
    if (tally->uses_mpi)
        add_to_gate(self, GATE_SHAPE, "The arrays that MPI passes around must become global ones.");
}

static void judge_operations(const Judge *self)
{
    static const char *const NEEDS[][2] = {{"input", "a representative input"},
                                           {"benchmark", "a benchmark"},
                                           {"reference", "a known-good result"}};
    const Premises *premises = self->premises;
    /* A RUN can be timed, and its result on NumPy is what `verify` compares a port with. */
    bool from_run[] = {self->tally->sizes.measured.elements >= self->out->elements / 10,
                       self->out->array_share >= 0, premises->profile != NULL};
    StringList present = {0}, absent = {0};

    for (size_t i = 0; i < COUNT_OF(NEEDS); i++) {
        StringList *list =
            from_run[i] || list_contains(premises->have, NEEDS[i][0]) ? &present : &absent;
        vec_push(self->arena, list, NEEDS[i][1]);
    }
    if (!absent.count)
        set_gate(self, GATE_OPERATIONS, GATE_PASS, "You have %s.",
                 prose_list(self->arena, present));
    else if (list_contains(premises->have, "none"))
        set_gate(self, GATE_OPERATIONS, GATE_FAIL, "To tell whether a port works, first get %s.",
                 prose_list(self->arena, absent));
    else
        set_gate(self, GATE_OPERATIONS, GATE_UNKNOWN, "A port needs %s (--have).",
                 prose_list(self->arena, absent));
    if (absent.count && present.count)
        add_to_gate(self, GATE_OPERATIONS, "You have %s.", prose_list(self->arena, present));
}

static const char *failure_text(const Judge *self, int gate)
{
    return text_format(self->arena, "Gate %d (%s) fails.", gate + 1, GATE_NAMES[gate]);
}

static void give_verdict(const Judge *self)
{
    static const int DECIDING[] = {GATE_HARDWARE, GATE_PATTERN, GATE_SIZE};
    Judgement *out = self->out;

    for (size_t i = 0; i < COUNT_OF(DECIDING); i++) {
        if (out->gates[DECIDING[i]].status == GATE_FAIL) {
            out->verdict = NOT_RECOMMENDED;
            out->verdict_reason = text_format(self->arena, "%s %s", failure_text(self, DECIDING[i]),
                                              out->gates[DECIDING[i]].reason);
            return;
        }
    }
    out->verdict = readiness_of_code(self->tally);
    out->verdict_reason = tally_has_arrays(self->tally)
                              ? out->gates[GATE_SHAPE].reason
                              : "No array code was found, so there is nothing to port.";
}

static const char *reason_against(const Judge *self)
{
    const Judgement *out = self->out;
    StringList failed = {0};

    for (int gate = 0; gate < GATE_COUNT; gate++)
        if (out->gates[gate].status == GATE_FAIL)
            vec_push(self->arena, &failed, failure_text(self, gate));
    if (!tally_has_arrays(self->tally) && !failed.count)
        return "A GPU runtime speeds up only array code.";
    if (out->elements < MILLION && out->gates[GATE_SIZE].status != GATE_FAIL)
        vec_push(self->arena, &failed, "Under 1 million elements, NumPy is likely to be faster.");
    if (self->premises->needs_same_bits)
        vec_push(
            self->arena, &failed,
            "Results must be bit-identical, and sums round differently on each number of GPUs.");
    if (failed.count == 1 && out->gates[GATE_SHAPE].status == GATE_FAIL)
        return "Not as it stands: mend the findings, and check again.";
    return failed.count ? text_join(self->arena, failed, " ") : NULL;
}

static void give_course(const Judge *self)
{
    Judgement *out = self->out;
    bool spreads = self->premises->target == TARGET_CUPYNUMERIC && most_gpus(self->gpus) > 1;
    StringList wanting = {0};

    out->course = NO_GO;
    out->course_reason = reason_against(self);
    if (out->course_reason)
        return;
    if (out->elements < 100 * MILLION)
        vec_push(self->arena, &wanting, "100 million elements");
    if (!is_boundary_strong(out))
        vec_push(self->arena, &wanting, "a RUN with over 70% of its time in array code");
    if (suits_only_a_pilot(self))
        vec_push(self->arena, &wanting, "80 GB of GPU memory");
    out->course = wanting.count ? PILOT_FIRST : STRONG_GO;
    out->course_reason =
        wanting.count
            ? text_format(self->arena, "Port one module, and run it on %s. A strong go needs %s.",
                          spreads ? "one GPU, then two, then all" : "one GPU",
                          prose_list(self->arena, wanting))
            : "The arrays are large, most of the time is spent on them, and little is in the way.";
}

Judgement judge(Arena *arena, const Tally *tally, const Premises *premises)
{
    Judgement judgement = {0};
    Judge self = {arena, tally, premises, premises_gpus(arena, premises), &judgement};

    judge_hardware(&self);
    judge_size(&self);
    add_hardware_defaults(&self);
    judge_shape(&self);
    judge_pattern(&self);
    judge_boundary(&self);
    judge_operations(&self);
    give_verdict(&self);
    give_course(&self);
    return judgement;
}
