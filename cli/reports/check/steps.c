/* What to do next, as commands that can be pasted. */
#include "assess/figures.h"
#include "cli/reports/check/wording.h"

typedef struct {
    const Inspection *inspection;
    Arena *arena;
    NextSteps steps;
} Planner;

static void add_step(Planner *self, const char *purpose, const char *command)
{
    vec_push(self->arena, &self->steps, (NextStep){purpose, command});
}

static void add_run(const Planner *self, Buffer *out)
{
    const Inspection *inspection = self->inspection;
    const RunOptions *run = &inspection->job->run;
    const SourceFile *only =
        inspection->modules.count == 1 ? inspection->modules.items[0].file : NULL;

    if (run->kind != RUN_COMMAND && !text_equal(run->python, "python3"))
        buffer_printf(out, " --python %s", shell_quote(self->arena, run->python));
    vec_each(setting, run->settings)
        buffer_printf(out, " --set %s", shell_quote(self->arena, *setting));
    vec_each(call, run->calls)
        buffer_printf(out, " --call %s", shell_quote(self->arena, *call));
    if (run->kind == RUN_COMMAND)
        buffer_printf(out, " -- %s", run_description(self->arena, run));
    else if (run->kind == RUN_SCRIPT ||
             (run->kind == RUN_NONE && only && only->named && only->notebook))
        buffer_puts(out, " --run");
    else if (run->kind == RUN_NONE)
        buffer_printf(out, " -- python %s",
                      only && text_ends_with(only->shown, ".py")
                          ? shell_quote(self->arena, only->shown)
                          : "YOUR_SCRIPT.py");
}

/* With the user's own PATHs and target. */
static const char *command_for(const Planner *self, const char *words, bool with_run)
{
    const JobSettings *settings = self->inspection->job->settings;
    Buffer out = {.arena = self->arena};

    buffer_printf(&out, "numlift %s", words);
    if (settings->defaults.target != TARGET_CUPYNUMERIC)
        buffer_printf(&out, " --target %s", target_name(settings->defaults.target));
    vec_each(path, settings->paths) {
        const char *piped = settings->input_name ? settings->input_name : "YOUR_SCRIPT.py";
        buffer_printf(&out, " %s",
                      shell_quote(self->arena, text_equal(*path, "-") ? piped : *path));
    }
    if (with_run)
        add_run(self, &out);
    return buffer_text(&out);
}

static void add_fixes(Planner *self)
{
    size_t now = 0, later = 0, thinned = 0, ported = 0, by_hand = 0;
    const Finding *first = NULL;

    vec_each(item, self->inspection->items) {
        Fix fix = item->finding->fix;
        if (item->finding->class > RULE_REFACTOR && !is_unmended_gap(item->finding))
            continue;
        if (fix.how == FIX_NOT)
            first = by_hand++ ? first : item->finding;
        else if (fix.flag)
            ++*(text_starts_with(fix.flag, "--check-every") ? &thinned : &ported);
        else
            ++*(fix.how == FIX_NOW ? &now : &later);
    }
    if (now)
        add_step(self,
                 text_format(self->arena, "To see the rewrites for %s",
                             figure_of(self->arena, now, "finding")),
                 command_for(self, "diff", inspection_has_run(self->inspection)));
    if (later)
        add_step(self,
                 text_format(self->arena, "To let a RUN settle %s, and commit what is verified",
                             figure_of(self->arena, later, "finding")),
                 command_for(self, "fix", true));
    if (thinned)
        add_step(self,
                 text_format(self->arena, "To test or print only every 10 passes at %s",
                             figure_of(self->arena, thinned, "place")),
                 command_for(self, "diff --check-every 10", true));
    if (ported && self->inspection->judgement.verdict != NOT_RECOMMENDED)
        add_step(self,
                 text_format(self->arena, "To see the port, which mends %s",
                             figure_of(self->arena, ported, "finding")),
                 command_for(self, "diff --port", inspection_has_run(self->inspection)));
    if (first)
        add_step(self,
                 text_format(self->arena, "To mend %s by hand, start with the example of %s",
                             figure_of(self->arena, by_hand, "finding"), first->rule->code),
                 text_format(self->arena, "numlift explain %s", first->rule->code));
}

static void add_measurements(Planner *self)
{
    const Judgement *judgement = &self->inspection->judgement;

    if (judgement->size_source == SIZE_ASSUMED)
        add_step(self, "To judge your real problem, give the elements in its largest array",
                 command_for(self, "check --size N", false));
    if (!inspection_has_run(self->inspection))
        add_step(self, "To measure the arrays, and rank the findings by time",
                 command_for(self, "check", true));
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
    if (judgement->size_source == SIZE_WRITTEN)
        add_step(self, "If your real problem is larger, give the elements in its largest array",
                 command_for(self, "check --size N", false));
    else
        add_step(self, "Stay on NumPy, or batch many such problems into one array", NULL);
}

NextSteps next_steps(const Inspection *inspection)
{
    Planner self = {.inspection = inspection, .arena = inspection->arena};
    const Judgement *judgement = &inspection->judgement;

    add_alternatives(&self);
    /* Whole-array code is faster on NumPy too, so the fixes pay even with no port. */
    if (!judgement->tools.count)
        add_fixes(&self);
    if (judgement->verdict != NOT_RECOMMENDED && tally_has_arrays(&inspection->tally))
        add_measurements(&self);
    if (judgement->course != NO_GO && inspection->settings.premises.target != TARGET_NUMPY)
        add_step(&self, "To port it on a new branch, and verify the port",
                 command_for(&self, "fix --port", true));
    return self.steps;
}
