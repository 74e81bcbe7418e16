#include "cli/reports/check/document.h"

#include "assess/figures.h"
#include "rewrite/library/target.h"

#include <string.h>

typedef enum { PART_BLOCKERS, PART_REFACTOR, PART_GAPS, PART_NOTES, PART_SCALES } Part;

static const Style VERDICT_STYLES[] = {STYLE_GOOD, STYLE_WARNING, STYLE_BAD, STYLE_BAD};
static const Style GATE_STYLES[] = {
    [GATE_PASS] = STYLE_GOOD, [GATE_FAIL] = STYLE_BAD, [GATE_UNKNOWN] = STYLE_WARNING};
static const Style CLASS_STYLES[] = {[RULE_BLOCKS] = STYLE_BAD,
                                     [RULE_REFACTOR] = STYLE_WARNING,
                                     [RULE_INFO] = STYLE_BOLD,
                                     [RULE_SCALES] = STYLE_GOOD};

typedef struct {
    Arena *arena;
    const Inspection *inspection;
    size_t most;
    bool verbose;
    Map explained; /* the codes of the rules whose reasons have been given */
    Document document;
} Writer;

static void add_block(Writer *self, BlockKind kind, Style style, const char *text)
{
    document_add(&self->document, kind, style, text);
}

static Block *last_block(const Writer *self)
{
    return document_last(&self->document);
}

static void add_styled_cell(Writer *self, Style style, const char *text)
{
    document_add_cell(&self->document, style, text);
}

static void add_cell(Writer *self, const char *text)
{
    add_styled_cell(self, STYLE_PLAIN, text);
}

static void add_table(Writer *self, const char *names)
{
    document_add_table(&self->document, names);
}

static const char *number(const Writer *self, size_t count)
{
    return figure_count(self->arena, (double)count);
}

static void add_heading(Writer *self, const char *name, size_t count)
{
    add_block(self, BLOCK_HEADING, STYLE_BOLD,
              text_format(self->arena, "%s: %s", name, count ? number(self, count) : "none"));
}

static void add_opening(Writer *self)
{
    const Inspection *inspection = self->inspection;
    const Judgement *judgement = &inspection->judgement;
    Target target = inspection->settings.premises.target;
    Arena *arena = self->arena;
    const char *version = runtime_version(target);

    add_block(self, BLOCK_PARAGRAPH, STYLE_PLAIN, judgement->verdict_reason);
    add_block(self, BLOCK_PARAGRAPH, STYLE_PLAIN,
              text_format(arena, "Advice: %s. %s", course_name(judgement->course),
                          judgement->course_reason));
    add_block(self, BLOCK_PARAGRAPH, STYLE_DIM,
              text_format(arena, "Checked %s for %s%s%s, %s.",
                          figure_of(arena, inspection->modules.count, "file"), runtime_name(target),
                          version ? " " : "", version ? version : "",
                          inspection_has_run(inspection)
                              ? text_format(arena, "measured on NumPy with %s",
                                            run_with_settings(arena, &inspection->job->run))
                              : "from the source alone"));
}

static void add_omissions(Writer *self)
{
    const Inspection *inspection = self->inspection;
    Arena *arena = self->arena;
    StringList parts = {0};

    if (inspection->suppressed)
        vec_push(arena, &parts,
                 text_format(arena, "%s under `# numlift: ignore`",
                             figure_of(arena, inspection->suppressed, "finding")));
    if (inspection->deselected)
        vec_push(arena, &parts,
                 text_format(arena, "%s of rules that are not selected",
                             figure_of(arena, inspection->deselected, "finding")));
    if (inspection->job->skips.count)
        vec_push(arena, &parts,
                 text_format(arena, "%s that could not be checked",
                             figure_of(arena, inspection->job->skips.count, "file")));
    if (parts.count)
        add_block(self, BLOCK_PARAGRAPH, STYLE_WARNING,
                  text_format(arena, "The verdict leaves out %s.", prose_list(arena, parts)));
}

static Part part_of(const Finding *finding)
{
    static const Part PARTS[] = {[RULE_BLOCKS] = PART_BLOCKERS,
                                 [RULE_REFACTOR] = PART_REFACTOR,
                                 [RULE_INFO] = PART_NOTES,
                                 [RULE_SCALES] = PART_SCALES};

    return finding->is_gap && *finding->rule->code == 'N' ? PART_GAPS : PARTS[finding->class];
}

static void add_exhibit(Writer *self, const Item *item)
{
    Arena *arena = self->arena;
    const Finding *finding = item->finding;
    const RuleInfo *rule = finding->rule;
    double share = item_share(self->inspection, item);
    bool explains = self->verbose || !map_get(&self->explained, rule->code);
    Exhibit *exhibit = arena_one(arena, Exhibit);

    map_put(arena, &self->explained, rule->code, self);
    *exhibit = (Exhibit){
        .code = {rule->code, finding->is_gap ? STYLE_WARNING : CLASS_STYLES[finding->class]},
        .label = item_label(arena, item),
        .message = finding->message,
        .time = share < 0 ? NULL : text_format(arena, "%s of the time", figure_share(arena, share)),
        .excerpt = excerpt_of(arena, item),
        .why = explains ? rule->why : NULL,
        .advice = explains ? rule->advice : NULL,
        .fix = {fix_sentence(arena, finding),
                finding->fix.how == FIX_NOW ? STYLE_GOOD : STYLE_PLAIN},
    };
    vec_push(arena, &self->document.blocks, (Block){.kind = BLOCK_EXHIBIT, .exhibit = exhibit});
    self->document.exhibits++;
}

static size_t count_of_rule(ItemList items, const RuleInfo *rule, const Item **first)
{
    size_t count = 0;

    vec_each(item, items)
        if (item->finding->rule == rule && !count++)
            *first = item;
    return count;
}

static void add_rule_counts(Writer *self, ItemList items)
{
    add_table(self, "Rule|Places|Pattern|First");
    for (size_t i = 0; i < rule_count(); i++) {
        const Item *first = NULL;
        size_t count = count_of_rule(items, rule_info(i), &first);
        if (!count)
            continue;
        add_styled_cell(self, CLASS_STYLES[first->finding->class], rule_info(i)->code);
        add_cell(self, number(self, count));
        add_cell(self, rule_info(i)->title);
        add_styled_cell(self, STYLE_PLACE,
                        source_label(self->arena, first->file, first->file->shown,
                                     first->finding->position.line));
    }
}

static ItemList items_in(const Writer *self, Part part)
{
    ItemList items = {0};

    vec_each(item, self->inspection->items)
        if (part_of(item->finding) == part)
            vec_push(self->arena, &items, *item);
    return items;
}

static void add_exhibits(Writer *self, ItemList items)
{
    for (size_t i = 0; i < items.count && i < self->most; i++)
        add_exhibit(self, &items.items[i]);
    if (items.count <= self->most)
        return;
    items = (ItemList){items.items + self->most, items.count - self->most, 0};
    add_block(self, BLOCK_PARAGRAPH, STYLE_PLAIN,
              text_format(self->arena,
                          "And %s more, which `--verbose` lists:", number(self, items.count)));
    add_rule_counts(self, items);
}

static void add_part(Writer *self, Part part, const char *name)
{
    ItemList items = items_in(self, part);

    add_heading(self, name, items.count);
    add_exhibits(self, items);
}

static void add_scaling(Writer *self)
{
    ItemList all = self->inspection->scaling;

    add_heading(self, "What scales", all.count);
    if (all.count)
        add_rule_counts(self, all);
    add_exhibits(self, items_in(self, PART_SCALES));
}

static void add_fixable(Writer *self)
{
    static const char *const WAYS[] = {"by numlift, now", "by numlift, if a RUN agrees", "by hand"};
    size_t counts[COUNT_OF(WAYS)] = {0};
    StringList recipes[COUNT_OF(WAYS)] = {0};

    vec_each(item, self->inspection->items) {
        Fix fix = item->finding->fix;
        if (part_of(item->finding) > PART_GAPS)
            continue;
        counts[fix.how]++;
        if (fix.recipe && fix.how != FIX_NOT && !list_contains(recipes[fix.how], fix.recipe))
            vec_push(self->arena, &recipes[fix.how], fix.recipe);
    }
    if (!counts[FIX_NOW] && !counts[FIX_WITH_RUN] && !counts[FIX_NOT])
        return;
    add_block(self, BLOCK_HEADING, STYLE_BOLD, "What is fixable");
    add_table(self, "How|Findings|Recipes");
    for (size_t how = 0; how < COUNT_OF(WAYS); how++) {
        if (!counts[how])
            continue;
        add_cell(self, WAYS[how]);
        add_cell(self, number(self, counts[how]));
        add_cell(self, text_join(self->arena, recipes[how], ", "));
    }
}

static bool is_of_interest(const InspectedFile *module)
{
    return !module->is_aside &&
           (module->judgement.verdict != READY || tally_has_arrays(&module->survey.tally));
}

static void add_module(Writer *self, const InspectedFile *module)
{
    const Judgement *judgement = &module->judgement;
    const char *reason = judgement->verdict_reason;

    add_styled_cell(self, STYLE_PLACE, module->file->shown);
    add_styled_cell(self, VERDICT_STYLES[judgement->verdict], readiness_name(judgement->verdict));
    /* Without the advice that a failed gate goes on to give. */
    const char *advice = strstr(reason, ". For ");
    add_cell(self,
             advice ? text_slice(self->arena, reason, (size_t)(advice - reason) + 1) : reason);
}

static void add_modules(Writer *self)
{
    static const Readiness ORDER[] = {SIGNIFICANT_REFACTOR, LIGHT_REFACTOR, NOT_RECOMMENDED, READY};
    const Inspection *inspection = self->inspection;
    size_t count = 0, judged = 0;

    vec_each(module, inspection->modules)
        judged += !module->is_aside;
    if (judged < 2)
        return;
    add_heading(self, "Modules", judged);
    add_table(self, "Module|Verdict|Why");
    for (size_t i = 0; i < COUNT_OF(ORDER); i++)
        vec_each(module, inspection->modules)
            if (module->judgement.verdict == ORDER[i] && is_of_interest(module) &&
                count++ < self->most)
                add_module(self, module);
    self->document.blocks.count -= !count;
    if (count > self->most)
        add_block(self, BLOCK_PARAGRAPH, STYLE_PLAIN,
                  text_format(self->arena, "And %s more, which `--verbose` lists.",
                              number(self, count - self->most)));
    if (count < judged)
        add_block(self, BLOCK_PARAGRAPH, STYLE_DIM,
                  text_format(self->arena, "No array code in %s.",
                              figure_of(self->arena, judged - count, "file")));
}

static void add_loads(Writer *self)
{
    const Judgement *judgement = &self->inspection->judgement;
    bool knows_shapes = judgement->loads.items[0].bytes > 0;

    add_table(self, knows_shapes ? "GPUs|Elements per GPU|Memory per GPU|Outlook"
                                 : "GPUs|Elements per GPU|Each float64 array|Outlook");
    vec_each(load, judgement->loads) {
        add_cell(self, figure_count(self->arena, load->gpus));
        add_cell(self, figure_count(self->arena, load->elements));
        add_cell(self, text_format(self->arena, "%s%s", knows_shapes ? "about " : "",
                                   figure_bytes(self->arena,
                                                knows_shapes ? load->bytes
                                                             : load->elements * sizeof(double))));
        add_cell(self, load->outlook);
    }
}

static void add_gates(Writer *self)
{
    const Judgement *judgement = &self->inspection->judgement;

    add_block(self, BLOCK_HEADING, STYLE_BOLD, "Gates");
    add_table(self, "Gate|Result|Reason");
    for (int i = 0; i < GATE_COUNT; i++) {
        Gate gate = judgement->gates[i];
        add_cell(self, text_format(self->arena, "%d. %s", i + 1, gate.name));
        add_styled_cell(self, GATE_STYLES[gate.status], gate_status_name(gate.status));
        add_cell(self, gate.reason);
    }
    add_loads(self);
    if (judgement->defaults.count)
        add_block(self, BLOCK_PARAGRAPH, STYLE_PLAIN,
                  text_format(self->arena, "Defaults used: %s.",
                              prose_list(self->arena, judgement->defaults)));
}

static void add_steps(Writer *self)
{
    NextSteps steps = next_steps(self->inspection);

    if (steps.count)
        add_block(self, BLOCK_HEADING, STYLE_BOLD, "Next steps");
    vec_each(step, steps) {
        add_block(self, BLOCK_STEP, STYLE_PLAIN,
                  text_format(self->arena, "%s%s", step->purpose, step->command ? ":" : "."));
        last_block(self)->command = step->command;
    }
}

Document document_of(const Inspection *inspection, size_t most, bool verbose)
{
    Readiness verdict = inspection->judgement.verdict;
    Writer self = {
        .arena = inspection->arena,
        .inspection = inspection,
        .verbose = verbose,
        .most = verbose ? SIZE_MAX : most,
        .document = {
            .arena = inspection->arena,
            .command = "check",
            .credit =
                "The R codes and the gates are those of NVIDIA's cuPyNumeric migration guide.",
            .verdict = {readiness_name(verdict), VERDICT_STYLES[verdict]}}};

    add_opening(&self);
    add_omissions(&self);
    add_part(&self, PART_BLOCKERS, "Blockers");
    add_part(&self, PART_REFACTOR, "To refactor");
    add_part(&self, PART_GAPS, "API gaps");
    add_part(&self, PART_NOTES, "Cost notes");
    add_scaling(&self);
    add_fixable(&self);
    add_modules(&self);
    add_gates(&self);
    add_steps(&self);
    return self.document;
}
