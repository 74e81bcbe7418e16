#include "cli/reports/check/blocks.h"

#include "assess/figures.h"
#include "rewrite/library/target.h"

Part finding_part(const Finding *finding)
{
    static const Part PARTS[] = {[RULE_BLOCKS] = PART_BLOCKERS,
                                 [RULE_REFACTOR] = PART_REFACTOR,
                                 [RULE_INFO] = PART_NOTES,
                                 [RULE_SCALES] = PART_SCALES};

    return finding->is_gap && *finding->rule->code == 'N' ? PART_GAPS : PARTS[finding->class];
}

const char *part_name(Part part)
{
    return (const char *[]){"Blockers", "To refactor", "API gaps", "Cost notes",
                            "What scales"}[part];
}

Style class_style(RuleClass class)
{
    return (Style[]){[RULE_BLOCKS] = STYLE_BAD,
                     [RULE_REFACTOR] = STYLE_WARNING,
                     [RULE_INFO] = STYLE_BOLD,
                     [RULE_SCALES] = STYLE_GOOD}[class];
}

StyledText verdict_text(Readiness verdict)
{
    static const Style STYLES[] = {STYLE_GOOD, STYLE_WARNING, STYLE_BAD, STYLE_BAD};

    return (StyledText){readiness_name(verdict), STYLES[verdict]};
}

Document document_for(const Inspection *inspection)
{
    return (Document){
        .arena = inspection->arena,
        .command = "check",
        .credit = "The R codes and the gates are those of NVIDIA's cuPyNumeric migration guide.",
        .verdict = verdict_text(inspection->judgement.verdict)};
}

static void add_omissions(Document *self, const Inspection *inspection)
{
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
        document_add(self, BLOCK_PARAGRAPH, STYLE_WARNING,
                     text_format(arena, "The verdict leaves out %s.", prose_list(arena, parts)));
}

void add_scope(Document *self, const Inspection *inspection)
{
    Target target = inspection->settings.premises.target;
    Arena *arena = self->arena;
    const char *version = runtime_version(target);

    document_add(self, BLOCK_PARAGRAPH, STYLE_DIM,
                 text_format(arena, "Checked %s for %s%s%s, %s.",
                             figure_of(arena, inspection->modules.count, "file"),
                             runtime_name(target), version ? " " : "", version ? version : "",
                             inspection_has_run(inspection)
                                 ? text_format(arena, "measured on NumPy with %s",
                                               run_with_settings(arena, &inspection->job->run))
                                 : "from the source alone"));
    add_omissions(self, inspection);
}

void add_verdict(Document *self, const Inspection *inspection, bool is_titled)
{
    const Judgement *judgement = &inspection->judgement;

    if (!is_titled)
        document_add(self, BLOCK_HEADING, self->verdict.style,
                     text_format(self->arena, "Verdict: %s", self->verdict.text));
    document_add(self, BLOCK_PARAGRAPH, STYLE_PLAIN, judgement->verdict_reason);
    document_add(self, BLOCK_PARAGRAPH, STYLE_PLAIN,
                 text_format(self->arena, "Advice: %s. %s", course_name(judgement->course),
                             judgement->course_reason));
}

Exhibit *add_exhibit(Document *self, const Inspection *inspection, const Item *item)
{
    Arena *arena = self->arena;
    const Finding *finding = item->finding;
    double share = item_share(inspection, item);
    Exhibit *exhibit = arena_one(arena, Exhibit);

    *exhibit = (Exhibit){
        .code = {finding->rule->code,
                 finding->is_gap ? STYLE_WARNING : class_style(finding->class)},
        .label = item_label(arena, item),
        .message = finding->message,
        .time = share < 0 ? NULL : text_format(arena, "%s of the time", figure_share(arena, share)),
        .excerpt = excerpt_of(arena, item),
        .fix = {fix_sentence(arena, finding),
                finding->fix.how == FIX_NOW ? STYLE_GOOD : STYLE_PLAIN},
    };
    document_add(self, BLOCK_EXHIBIT, STYLE_PLAIN, NULL)->exhibit = exhibit;
    return exhibit;
}

void add_counts(Document *self, const Inspection *inspection)
{
    size_t counts[PART_SCALES][FIX_NOT + 1] = {0};

    if (!inspection->places.count)
        return;
    vec_each(item, inspection->places)
        counts[finding_part(item->finding)][item->finding->fix.how]++;
    document_add_table(self, "Kind|Places|numlift can fix|By hand");
    for (Part part = 0; part < PART_SCALES; part++) {
        size_t now = counts[part][FIX_NOW], later = counts[part][FIX_WITH_RUN];
        size_t left = counts[part][FIX_NOT];
        const char *fixed = figure_count(self->arena, (double)now);
        if (!(now + later + left))
            continue;
        if (later)
            fixed = text_format(self->arena, "%s, and %s if a RUN agrees", fixed,
                                figure_count(self->arena, (double)later));
        document_add_cell(self, STYLE_PLAIN, part_name(part));
        document_add_cell(self, STYLE_PLAIN,
                          figure_count(self->arena, (double)(now + later + left)));
        document_add_cell(self, STYLE_PLAIN, fixed);
        document_add_cell(self, STYLE_PLAIN,
                          part == PART_NOTES ? "optional"
                                             : figure_count(self->arena, (double)left));
    }
}

void add_next_step(Document *self, NextStep step)
{
    if (step.command)
        document_add_step(self, step.purpose, step.command);
    else
        document_add(self, BLOCK_STEP, STYLE_PLAIN, text_format(self->arena, "%s.", step.purpose));
}
