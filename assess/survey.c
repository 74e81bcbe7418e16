#include "assess/survey.h"

#include "assess/cost.h"
#include "rewrite/analysis/likely/guess.h"

#include <string.h>

bool is_unmended_gap(const Finding *finding)
{
    /* NVIDIA's rules about what the target lacks are blockers in their own right. */
    return finding->is_gap && finding->fix.how == FIX_NOT && *finding->rule->code == 'N' &&
           finding->class != RULE_REFACTOR;
}

/* Not in a test, and not in the handling of a failure. */
static bool is_on_main_path(const Node *node)
{
    for (; node; node = node->parent)
        if (node->kind == N_HANDLER || node->kind == N_RAISE ||
            (node->kind == N_FUNCTION && text_starts_with(node->kids[TARGET]->name, "test_")))
            return false;
    return true;
}

typedef struct {
    uint32_t cause;
    Standing standing; /* the gravest among its findings */
    bool blocks_hot;
    const TimedFinding *loop; /* that takes arrays apart, and stands for all that is in it */
} Cause;

typedef Vec(Cause) CauseList;

static Cause *cause_of(Arena *arena, CauseList *causes, uint32_t number)
{
    for (size_t i = causes->count; i-- > 0;)
        if (causes->items[i].cause == number)
            return &causes->items[i];
    vec_push(arena, causes, (Cause){.cause = number, .standing = STANDING_NONE});
    return &causes->items[causes->count - 1];
}

static Standing standing_alone(const FileAssessment *self, const Finding *finding)
{
    bool is_gap = finding->is_gap && *finding->rule->code == 'N';

    if (finding->class == RULE_SCALES ||
        (is_gap && (self->is_test || !is_on_main_path(finding->node))))
        return STANDING_NONE;
    if (is_unmended_gap(finding))
        return STANDING_GAP;
    if (finding->class == RULE_REFACTOR)
        return is_gap ? STANDING_MENDED_GAP : STANDING_REFACTOR;
    return finding->class == RULE_BLOCKS ? STANDING_BLOCKER : STANDING_NOTE;
}

static bool counts_by_cause(Standing standing)
{
    return standing != STANDING_GAP && standing != STANDING_NONE;
}

static void count_findings(Arena *arena, FileAssessment *self)
{
    Tally *tally = &self->tally;
    CauseList causes = {0};

    vec_each(timed, self->findings) {
        const Finding *finding = &timed->finding;
        timed->standing = standing_alone(self, finding);
        tally->uses_mpi |= text_equal(finding->rule->code, "R108");
        tally->gaps += timed->standing == STANDING_GAP;
        if (!counts_by_cause(timed->standing))
            continue;
        Cause *cause = cause_of(arena, &causes, finding->cause);
        cause->standing = timed->standing < cause->standing ? timed->standing : cause->standing;
        cause->blocks_hot |= timed->standing == STANDING_BLOCKER && finding->hot;
        if (timed->standing == STANDING_BLOCKER && finding->node->id == finding->cause &&
            (node_is_loop(finding->node) || finding->node->kind == N_COMPREHENSION))
            cause->loop = timed;
    }
    vec_each(cause, causes) {
        tally->blockers += cause->standing == STANDING_BLOCKER;
        tally->hot_blockers += cause->blocks_hot;
        tally->refactors += cause->standing == STANDING_REFACTOR;
        tally->mended_gaps += cause->standing == STANDING_MENDED_GAP;
    }
    vec_each(timed, self->findings) {
        const Cause *cause = counts_by_cause(timed->standing)
                                 ? cause_of(arena, &causes, timed->finding.cause)
                                 : NULL;
        if (cause && (cause->standing != timed->standing || (cause->loop && cause->loop != timed)))
            timed->standing = STANDING_NONE;
        if (timed->standing != STANDING_NONE && !self->is_test &&
            is_on_main_path(timed->finding.node))
            timed->cost = likely_cost(&timed->finding);
    }
}

bool survey_file(Arena *arena, SourceText source, const AssessOptions *options, FileAssessment *out,
                 Error *error)
{
    AssessOptions all = *options;
    Assessment assessment;

    all.selects = NULL;
    *out = (FileAssessment){.path = source.path, .is_test = is_test(source.path)};
    if (!assess_file(arena, source, &all, &assessment, error))
        return false;
    vec_each(finding, assessment.findings) {
        if (!options->selects || options->selects(finding->rule, options->selects_data))
            vec_push(arena, &out->findings, (TimedFinding){.finding = *finding});
        else
            out->deselected += finding->class <= RULE_REFACTOR;
    }
    count_findings(arena, out);
    vec_each(watch, assessment.watches)
        vec_push(arena, &out->watches, *watch);
    out->suppressed = assessment.suppressed;
    out->notes = assessment.notes;
    if (options->only_problems)
        return true;
    Workload workload = workload_of(&assessment, options->observations);
    memcpy(out->tally.weights, workload.weights, sizeof workload.weights);
    if (options->observations)
        out->workload = workload;
    if (options->observations || tally_has_arrays(&out->tally))
        out->tally.sizes = sizes_of(assessment.module, options->observations, &out->watches);
    return true;
}

static const char *kept(Arena *arena, const char *text)
{
    return text ? text_copy(arena, text) : NULL;
}

#define copy_items(arena, vec)                                                                     \
    ((vec).capacity = (vec).count,                                                                 \
     (vec).items = arena_copy((arena), (vec).items, (vec).count * sizeof *(vec).items))

static void keep_finding(Arena *arena, Finding *finding)
{
    finding->node = NULL;
    finding->message = kept(arena, finding->message);
    finding->api = kept(arena, finding->api);
    finding->fix.recipe = kept(arena, finding->fix.recipe);
    finding->fix.flag = kept(arena, finding->fix.flag);
    finding->fix.note = kept(arena, finding->fix.note);
    finding->obstacle.sentence = kept(arena, finding->obstacle.sentence);
    finding->obstacle.detail = kept(arena, finding->obstacle.detail);
}

static void keep_watch(Arena *arena, Watch *watch, const char *path)
{
    watch->key = kept(arena, watch->key);
    watch->path = path;
    copy_items(arena, watch->operands);
    vec_each(operand, watch->operands) {
        operand->key = kept(arena, operand->key);
        operand->entry = kept(arena, operand->entry);
    }
}

FileAssessment survey_copy(Arena *arena, const FileAssessment *self)
{
    FileAssessment copy = *self;

    copy_items(arena, copy.findings);
    copy_items(arena, copy.workload.statements);
    copy_items(arena, copy.watches);
    copy_items(arena, copy.notes);
    vec_each(timed, copy.findings)
        keep_finding(arena, &timed->finding);
    vec_each(watch, copy.watches)
        keep_watch(arena, watch, self->path);
    vec_each(note, copy.notes)
        *note = kept(arena, *note);
    return copy;
}

static bool covers(LineRange range, int line)
{
    return range.first <= line && line <= range.last;
}

/* The parts of NumPy that read, write and print. */
static bool is_numpy_output(const char *library)
{
    return strstr(library, "npyio") || strstr(library, "arrayprint") || strstr(library, "format") ||
           strstr(library, "testing");
}

static WorkKind work_of_stack(const FileAssessment *survey, const Stack *stack)
{
    const char *library = stack->library;
    bool in_numpy = text_starts_with(library, "numpy.") && !is_numpy_output(library);
    WorkKind written = WORK_OTHER, called = work_of_library(library);

    for (size_t i = 0; !written && i < survey->workload.statements.count; i++)
        if (covers(survey->workload.statements.items[i].lines, stack->lines.items[0].line))
            written = survey->workload.statements.items[i].work;
    if (called || !*library)
        return called ? called : written;
    if (in_numpy)
        return written ? written : WORK_ELEMENTWISE;
    return work_suits_arrays(written) ? WORK_OTHER : written;
}

typedef Vec(HostLine) HostLines;

static void charge_host_line(Arena *arena, HostLines *lines, const Stack *stack)
{
    StackLine place = stack->lines.items[0];

    vec_each(known, *lines) {
        if (known->line == place.line) {
            known->seconds += stack->seconds;
            return;
        }
    }
    vec_push(arena, lines, (HostLine){place.path, place.line, stack->seconds});
}

void survey_charge(Arena *arena, FileAssessment *self, const Profile *profile)
{
    HostLines lines = {0};

    vec_each(stack, profile->stacks) {
        if (!stack_passes_through(stack, self->path, (LineRange){0, INT32_MAX}))
            continue;
        vec_each(timed, self->findings)
            if (stack_passes_through(stack, self->path, timed->finding.lines))
                timed->seconds += stack->seconds;
        if (!text_equal(stack->lines.items[0].path, self->path))
            continue;
        WorkKind work = work_of_stack(self, stack);
        self->tally.seconds[work] += stack->seconds;
        if (!work_suits_arrays(work))
            charge_host_line(arena, &lines, stack);
    }
    vec_each(line, lines)
        if (line->seconds > self->tally.slowest_on_host.seconds)
            self->tally.slowest_on_host = *line;
}

bool tally_has_arrays(const Tally *self)
{
    for (WorkKind work = 0; work < WORK_COUNT; work++)
        if (work_suits_arrays(work) && (self->weights[work] > 0 || self->seconds[work] > 0))
            return true;
    return self->blockers || self->refactors || self->gaps || self->mended_gaps;
}

static void add_tally(Tally *self, const Tally *other)
{
    self->blockers += other->blockers;
    self->hot_blockers += other->hot_blockers;
    self->refactors += other->refactors;
    self->gaps += other->gaps;
    self->mended_gaps += other->mended_gaps;
    self->uses_mpi |= other->uses_mpi;
    if (other->slowest_on_host.seconds > self->slowest_on_host.seconds)
        self->slowest_on_host = other->slowest_on_host;
    self->sizes = sizes_merged(self->sizes, other->sizes);
    for (WorkKind work = 0; work < WORK_COUNT; work++) {
        self->weights[work] += other->weights[work];
        self->seconds[work] += other->seconds[work];
    }
}

/* A numerical package's tests, parsers and build scripts do not show what kind of work it does, nor
 * how large that is. */
static Tally bearing_on_kernels(const FileAssessment *survey)
{
    Tally tally = survey->tally;

    if (!tally_has_arrays(&tally))
        tally.weights[WORK_STRING] = 0;
    if (survey->is_test) {
        memset(tally.weights, 0, sizeof tally.weights);
        tally.sizes = (Sizes){.measured = tally.sizes.measured};
    }
    return tally;
}

Tally surveys_tally(SurveyList surveys)
{
    Tally total = {0};
    bool has_arrays = false;

    vec_each(survey, surveys)
        has_arrays |= !(*survey)->is_test && tally_has_arrays(&(*survey)->tally);
    vec_each(survey, surveys) {
        Tally part = has_arrays ? bearing_on_kernels(*survey) : (*survey)->tally;
        add_tally(&total, &part);
    }
    return total;
}
