#include "cli/reports/check/document.h"

#include "assess/figures.h"
#include "cli/reports/check/blocks.h"

#include <string.h>

static const Style GATE_STYLES[] = {
    [GATE_PASS] = STYLE_GOOD, [GATE_FAIL] = STYLE_BAD, [GATE_UNKNOWN] = STYLE_WARNING};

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

static void add_finding(Writer *self, const Item *item)
{
    const RuleInfo *rule = item->finding->rule;
    Exhibit *exhibit = add_exhibit(&self->document, self->inspection, item);

    if (!self->verbose && map_get(&self->explained, rule->code))
        return;
    map_put(self->arena, &self->explained, rule->code, self);
    exhibit->why = rule->why;
    exhibit->advice = rule->advice;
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
    add_table(self, "Rule|Findings|Pattern|First");
    for (size_t i = 0; i < rule_count(); i++) {
        const Item *first = NULL;
        size_t count = count_of_rule(items, rule_info(i), &first);
        if (!count)
            continue;
        add_styled_cell(self, class_style(first->finding->class), rule_info(i)->code);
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
        if (finding_part(item->finding) == part)
            vec_push(self->arena, &items, *item);
    return items;
}

static void add_exhibits(Writer *self, ItemList items)
{
    for (size_t i = 0; i < items.count && i < self->most; i++)
        add_finding(self, &items.items[i]);
    if (items.count <= self->most)
        return;
    items = (ItemList){items.items + self->most, items.count - self->most, 0};
    add_block(self, BLOCK_PARAGRAPH, STYLE_PLAIN,
              text_format(self->arena,
                          "And %s more, which `--verbose` lists:", number(self, items.count)));
    add_rule_counts(self, items);
}

static void add_part(Writer *self, Part part)
{
    ItemList items = items_in(self, part);
    size_t places = 0;

    vec_each(item, items)
        places += item->rank > 0;
    add_heading(self, part_name(part), places);
    if (places < items.count)
        add_block(
            self, BLOCK_PARAGRAPH, STYLE_DIM,
            text_format(self->arena,
                        "Also listed, and not counted: %s with the same cause as another%s.",
                        figure_of(self->arena, items.count - places, "finding"),
                        part == PART_GAPS ? ", or in a test or the handling of an error" : ""));
    add_exhibits(self, items);
}

static void add_scaling(Writer *self)
{
    ItemList all = self->inspection->scaling;

    add_heading(self, part_name(PART_SCALES), all.count);
    if (all.count)
        add_rule_counts(self, all);
    add_exhibits(self, items_in(self, PART_SCALES));
}

static void add_fixable(Writer *self)
{
    if (self->inspection->places.count)
        add_block(self, BLOCK_HEADING, STYLE_BOLD, "What is fixable");
    add_counts(&self->document, self->inspection);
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
    add_styled_cell(self, verdict_text(judgement->verdict).style,
                    readiness_name(judgement->verdict));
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

static void add_steps(Writer *self, NextSteps steps)
{
    if (steps.count)
        add_block(self, BLOCK_HEADING, STYLE_BOLD, "Next steps");
    vec_each(step, steps)
        add_next_step(&self->document, *step);
}

Document check_document(const void *report, Extent extent)
{
    const Inspection *inspection = ((const CheckReport *)report)->inspection;
    const Options *options = ((const CheckReport *)report)->options;
    /* A page has the verdict for its title, and a terminal gets it last. */
    bool is_titled = extent.format != FORMAT_TEXT;
    Writer self = {.arena = inspection->arena,
                   .inspection = inspection,
                   .verbose = options->verbose,
                   .most = extent.most,
                   .document = document_for(inspection)};

    if (is_titled)
        add_verdict(&self.document, inspection, true);
    add_scope(&self.document, inspection);
    for (Part part = 0; part < PART_SCALES; part++)
        add_part(&self, part);
    add_scaling(&self);
    add_fixable(&self);
    add_modules(&self);
    add_gates(&self);
    if (!is_titled)
        add_verdict(&self.document, inspection, false);
    add_steps(&self, next_steps(inspection, options));
    return self.document;
}
