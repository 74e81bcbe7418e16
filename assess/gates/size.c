/* Gate 2: elements, and memory, on each GPU. */
#include "assess/gates/judging.h"

static const double SMALLEST = 65536, USUAL_SIZE = 40 * MILLION;

static const char *outlook_of(double elements)
{
    if (elements < SMALLEST)
        return "too few (under 65,536 per GPU)";
    if (elements < MILLION)
        return "likely slower than NumPy";
    if (elements < 10 * MILLION)
        return "about breaks even";
    return elements <= 100 * MILLION ? "wins over NumPy" : "wins, and more GPUs would help";
}

static bool is_measured_larger(const Sizes *sizes)
{
    return sizes->measured.elements > 0 &&
           sizes->measured.elements + sizes->is_open > sizes->written.elements;
}

static const Footprint *extent_of(const Sizes *sizes)
{
    return is_measured_larger(sizes) ? &sizes->measured : &sizes->written;
}

/* Whether the source leaves no room for larger arrays. */
static bool is_fixed(const Sizes *sizes)
{
    return !sizes->is_open && sizes->written.elements > 0 && !is_measured_larger(sizes);
}

static void choose_size(const Judge *self)
{
    const Sizes *sizes = &self->tally->sizes;
    Judgement *out = self->out;

    if (self->premises->size > 0) {
        out->size_source = SIZE_GIVEN;
        out->elements = self->premises->size;
    } else if (is_fixed(sizes) || extent_of(sizes)->elements >= MILLION) {
        out->size_source = is_measured_larger(sizes) ? SIZE_MEASURED : SIZE_WRITTEN;
        out->elements = extent_of(sizes)->elements;
    } else {
        out->size_source = SIZE_ASSUMED;
        out->elements = USUAL_SIZE;
        add_default(self, "40 million elements (--size)");
    }
}

/* A few small constants beside arrays of unknown size say nothing about those. */
static bool is_telling(const Sizes *sizes)
{
    enum { FEWEST = 100 };

    return is_fixed(sizes) || is_measured_larger(sizes) || sizes->written.elements >= FEWEST;
}

static void add_loads(const Judge *self)
{
    const Sizes *sizes = &self->tally->sizes;
    const Footprint *extent = extent_of(sizes);
    double bytes_each = is_telling(sizes) ? extent->live_bytes / extent->elements : 0;

    vec_each(gpus, self->gpus) {
        double elements = self->out->elements / (double)*gpus;
        vec_push(self->arena, &self->out->loads,
                 (Load){(double)*gpus, elements, elements * bytes_each, outlook_of(elements)});
    }
}

static const char *extent_text(const Judge *self, const Footprint *extent)
{
    const Premises *premises = self->premises;

    return text_format(self->arena, "%s elements (%s)", figure_count(self->arena, extent->elements),
                       premises->label(extent->path, extent->line, premises->label_data));
}

static const char *size_sentence(const Judge *self)
{
    const Sizes *sizes = &self->tally->sizes;

    switch (self->out->size_source) {
    case SIZE_GIVEN:
        return text_format(self->arena, "The size was given as %s elements",
                           figure_count(self->arena, self->out->elements));
    case SIZE_WRITTEN:
        return text_format(self->arena, "The largest array in the source has %s",
                           extent_text(self, &sizes->written));
    case SIZE_MEASURED:
        return text_format(self->arena, "The largest array in the RUN had %s",
                           extent_text(self, &sizes->measured));
    default:
        return "No real size is known, so 40 million elements are assumed";
    }
}

static void add_other_evidence(const Judge *self)
{
    const Sizes *sizes = &self->tally->sizes;
    SizeSource source = self->out->size_source;

    if (source == SIZE_WRITTEN && sizes->measured.elements == sizes->written.elements)
        add_to_gate(self, GATE_SIZE, "The RUN agrees.");
    else if (sizes->measured.elements > 0 && source != SIZE_MEASURED)
        add_to_gate(self, GATE_SIZE, "The largest array in the RUN had %s%s.",
                    extent_text(self, &sizes->measured),
                    source == SIZE_ASSUMED ? ", too few to gain from a GPU; a RUN is usually a "
                                             "small test, so this is only a warning"
                                           : "");
    else if (source == SIZE_ASSUMED && is_telling(sizes))
        add_to_gate(self, GATE_SIZE,
                    "The largest size that the source shows is %s, too few to gain from a GPU, but "
                    "other inputs may be larger.",
                    extent_text(self, &sizes->written));
}

static void add_caveats(const Judge *self)
{
    const Load *most = &self->out->loads.items[self->out->loads.count - 1];
    const Load *fewest = &self->out->loads.items[0];
    double memory = self->premises->gpu_memory;

    if (self->tally->weights[WORK_STENCIL] > 0)
        add_to_gate(self, GATE_SIZE, "A stencil needs about 1 million elements per GPU%s.",
                    fewest->elements < MILLION ? ", which this does not reach"
                    : most->elements < MILLION
                        ? text_format(self->arena, ", so use no more than %s",
                                      figure_of(self->arena,
                                                (size_t)(self->out->elements / MILLION), "GPU"))
                        : "");
    if (memory > 0 && fewest->bytes > memory)
        add_to_gate(self, GATE_SIZE, "The arrays, about %s, need at least %s GPUs of %s to fit.",
                    figure_bytes(self->arena, fewest->bytes * fewest->gpus),
                    figure_count(self->arena, fewest->bytes * fewest->gpus / memory + 1),
                    figure_bytes(self->arena, memory));
}

void judge_size(const Judge *self)
{
    const Judgement *out = self->out;

    choose_size(self);
    add_loads(self);
    /* It fails only if it does on the fewest GPUs that were asked for. */
    const Load *best = &out->loads.items[0];
    bool is_firm = out->size_source == SIZE_GIVEN ||
                   (out->size_source == SIZE_WRITTEN && is_fixed(&self->tally->sizes));
    GateStatus status = out->size_source == SIZE_ASSUMED ? GATE_UNKNOWN : GATE_PASS;
    if (best->elements < SMALLEST)
        status = is_firm ? GATE_FAIL : GATE_UNKNOWN;
    set_gate(self, GATE_SIZE, status, "%s. On %s %s%s.", size_sentence(self),
             best->gpus == 1 ? "one GPU, that"
                             : text_format(self->arena, "%s GPUs that is %s each, which",
                                           figure_count(self->arena, best->gpus),
                                           figure_count(self->arena, best->elements)),
             best->elements < MILLION ? "is " : "", best->outlook);
    add_other_evidence(self);
    add_caveats(self);
}
