/* What to do next, as commands that work as they stand. None of them changes anything. */
#include "assess/cost.h"
#include "assess/ranking.h"
#include "cli/options/retype.h"
#include "cli/reports/check/wording.h"
#include "cli/reports/rewrite/likely_run.h"

/* To `check` the processors describe another machine, and to `diff` they are to be used. */
#define PROCESSOR_FLAGS "--gpus --cpus --nodes"
#define EXAMPLE_SIZE "--size 4096x4096"

typedef struct {
    const Inspection *inspection;
    const Options *options;
    Arena *arena;
    const SourceFile *script; /* that would do as a RUN, when none was given; or NULL */
    NextSteps steps;
} Planner;

static void add_step(Planner *self, const char *purpose, const char *command)
{
    vec_push(self->arena, &self->steps, (NextStep){purpose, command});
}

/* For the files of the first places, or else for the first with array code. */
static const SourceFile *likely_script(const Inspection *inspection)
{
    SourceFileList files = {0};

    for (size_t i = 0; i < inspection->places.count && i < FIRST_PLACES; i++)
        if (!i || inspection->places.items[i].file != inspection->places.items[i - 1].file)
            vec_push(inspection->arena, &files, inspection->places.items[i].file);
    vec_each(module, inspection->modules)
        if (!inspection->places.count && files.count < FIRST_PLACES &&
            tally_has_arrays(&module->survey.tally))
            vec_push(inspection->arena, &files, module->file);
    return program_for(inspection->job, files);
}

/* NULL for standard input, which the next command would not have. */
static const char *command_for(const Planner *self, Command command, const char *flags,
                               bool wants_run)
{
    const Options *options = self->options;
    const SourceFile *script = wants_run ? self->script : NULL;
    Retyping changes = {command, .extra = flags,
                        .without = command == COMMAND_CHECK ? OUTPUT_FLAGS " --threads"
                                                            : OUTPUT_FLAGS
                                       " --threads " PROCESSOR_FLAGS};

    if (list_contains(options->paths, "-"))
        return NULL;
    if (script && script->notebook) {
        vec_push(self->arena, &changes.operands, script->shown);
        return text_format(self->arena, "%s --run", retype(self->arena, options, changes));
    }
    const char *typed = retype(self->arena, options, changes);
    return script
               ? text_format(self->arena, "%s -- %s %s%s", typed,
                             likely_python(self->arena, options), *script->shown == '-' ? "./" : "",
                             shell_quote(self->arena, script->shown))
               : typed;
}

static void add_command(Planner *self, const char *purpose, Command command, const char *flags,
                        bool wants_run)
{
    const char *typed = command_for(self, command, flags, wants_run);

    if (typed)
        add_step(self, purpose, typed);
}

typedef struct {
    bool now, with_run, by_thinning, by_port;
    const Finding *by_hand; /* the weightiest */
    bool has_fault;
} Mends;

static Mends mends_of(const Inspection *inspection)
{
    Mends mends = {0};

    vec_each(item, inspection->places) {
        Fix fix = item->finding->fix;
        if (item->standing == STANDING_NOTE)
            continue;
        mends.has_fault |= is_fault(item->finding);
        if (fix.how == FIX_NOT)
            mends.by_hand = mends.by_hand ? mends.by_hand : item->finding;
        else if (fix.flag)
            *(text_starts_with(fix.flag, "--check-every") ? &mends.by_thinning : &mends.by_port) =
                true;
        else
            *(fix.how == FIX_NOW ? &mends.now : &mends.with_run) = true;
    }
    return mends;
}

static void add_example(Planner *self, const Finding *finding)
{
    add_step(self,
             text_format(self->arena, "To see how to mend %s by hand, with an example",
                         finding->rule->code),
             text_format(self->arena, "numlift explain %s", finding->rule->code));
}

static void add_mends(Planner *self)
{
    const Inspection *inspection = self->inspection;
    const Judgement *judgement = &inspection->judgement;
    Mends mends = mends_of(inspection);
    bool has_run = inspection_has_run(inspection);
    bool may_port = inspection->settings.premises.target != TARGET_NUMPY &&
                    judgement->verdict != NOT_RECOMMENDED;
    bool ports_first = may_port && judgement->course != NO_GO && !mends.has_fault;

    if (mends.with_run && (has_run || self->script))
        add_command(self, "To see the rewrites, tested by running the program", COMMAND_DIFF, NULL,
                    true);
    else if (mends.now)
        add_command(self, "To see the rewrites", COMMAND_DIFF, NULL, false);
    if (mends.by_thinning)
        add_command(self, "To see the loops test and print only every 10 passes", COMMAND_DIFF,
                    "--check-every 10", true);
    if (mends.by_hand && !ports_first)
        add_example(self, mends.by_hand);
    if (may_port && (mends.by_port || judgement->course != NO_GO))
        add_command(self, "To see the port", COMMAND_DIFF, "--port", false);
    if (mends.by_hand && ports_first)
        add_example(self, mends.by_hand);
}

static void add_timing(Planner *self)
{
    if (self->script)
        add_command(self, "To run the program, and rank the findings by its time", COMMAND_CHECK,
                    NULL, true);
    else if (!inspection_has_run(self->inspection))
        add_step(self, "To rank the findings by time, add `--` and the command that runs your code",
                 NULL);
}

static void add_alternatives(Planner *self)
{
    const Judgement *judgement = &self->inspection->judgement;

    if (judgement->gates[GATE_HARDWARE].status == GATE_FAIL)
        add_step(self, "Stay on NumPy, or find hardware that passes gate 1", NULL);
    vec_each(tool, judgement->tools)
        add_step(self, *tool, NULL);
    if ((judgement->gates[GATE_SIZE].status != GATE_FAIL && judgement->elements >= 1e6) ||
        judgement->tools.count)
        return;
    if (judgement->size_source != SIZE_WRITTEN)
        add_step(self, "Stay on NumPy, or batch many such problems into one array", NULL);
}

static void add_size(Planner *self)
{
    const Judgement *judgement = &self->inspection->judgement;

    if (judgement->size_source == SIZE_ASSUMED ||
        (judgement->size_source == SIZE_WRITTEN && judgement->elements < 1e6))
        add_command(self, "To judge your real problem, give the size of its largest array, such as",
                    COMMAND_CHECK, EXAMPLE_SIZE, false);
}

NextSteps next_steps(const Inspection *inspection, const Options *options)
{
    const Judgement *judgement = &inspection->judgement;
    Planner self = {inspection, options, inspection->arena,
                    .script = inspection_has_run(inspection) ? NULL : likely_script(inspection)};
    bool has_arrays = tally_has_arrays(&inspection->tally);
    bool is_worth_timing = has_arrays && judgement->verdict != NOT_RECOMMENDED;
    /* With more places than a screen holds, the time says best where to start. */
    bool times_first = is_worth_timing && self.script && inspection->places.count > FIRST_PLACES;

    add_alternatives(&self);
    if (times_first)
        add_timing(&self);
    /* Whole-array code is faster on NumPy too, so the fixes pay even with no port. */
    if (!judgement->tools.count)
        add_mends(&self);
    if (has_arrays && !judgement->tools.count)
        add_size(&self);
    if (is_worth_timing && !times_first)
        add_timing(&self);
    return self.steps;
}
