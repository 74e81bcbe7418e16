/* The report that fits a screen. */
#include "assess/figures.h"
#include "assess/ranking.h"
#include "cli/reports/check/blocks.h"
#include "cli/reports/check/document.h"

/* With so few, there is room to give their reasons. */
enum { MOST_EXPLAINED = 4, SCREEN_LINES = 60 };

/* How much is said of each place. A narrow terminal gets less. */
typedef enum { DETAIL_REASONS, DETAIL_ADVICE, DETAIL_SOURCE } Detail;

static const char *heading_of(const Inspection *inspection, ItemList items)
{
    Arena *arena = inspection->arena;
    const char *order = inspection->judgement.array_share >= 0 ? "measured time" : "estimated cost";

    if (items.count > FIRST_PLACES)
        return text_format(arena, "The %d places that matter most, of %s, by %s", FIRST_PLACES,
                           figure_count(arena, (double)items.count), order);
    return items.count > 1
               ? text_format(arena, "%s, by %s", figure_of(arena, items.count, "place"), order)
               : "1 place";
}

/* One line: numlift's offer, or else once for each rule what to do by hand. */
static void shorten(Exhibit *exhibit, const Finding *finding, Map *advised, Arena *arena)
{
    exhibit->is_terse = true;
    exhibit->fix.text = finding->fix.how == FIX_NOT ? NULL : fix_offer(arena, finding);
    if (exhibit->fix.text || map_get(advised, finding->rule->code))
        return;
    exhibit->advice = first_sentence(arena, finding->rule->advice);
    map_put(arena, advised, finding->rule->code, exhibit);
}

static void add_places(Document *self, const Inspection *inspection, Detail detail)
{
    ItemList items = inspection->places;
    Map advised = {0};

    if (items.count)
        document_add(self, BLOCK_HEADING, STYLE_BOLD, heading_of(inspection, items));
    for (size_t i = 0; i < items.count && i < FIRST_PLACES; i++) {
        const Finding *finding = items.items[i].finding;
        Exhibit *exhibit = add_exhibit(self, inspection, &items.items[i]);
        if (detail != DETAIL_REASONS) {
            shorten(exhibit, finding, &advised, self->arena);
            exhibit->advice = detail == DETAIL_ADVICE ? exhibit->advice : NULL;
        } else if (!map_get(&advised, finding->rule->code)) {
            exhibit->why = finding->rule->why;
            exhibit->advice = finding->rule->advice;
            map_put(self->arena, &advised, finding->rule->code, exhibit);
        }
    }
    if (detail != DETAIL_REASONS)
        add_counts(self, inspection);
}

/* Those that the verdict does not speak of. */
static void add_gates(Document *self, const Judgement *judgement)
{
    StringList defaults = judgement->defaults;

    for (int i = GATE_BOUNDARY; i < GATE_COUNT; i++) {
        Gate gate = judgement->gates[i];
        if (gate.status == GATE_FAIL || (i == GATE_BOUNDARY && gate.status == GATE_PASS))
            document_add(self, BLOCK_PARAGRAPH, STYLE_PLAIN,
                         text_format(self->arena, "%s: %s", gate.name, gate.reason));
    }
    if (defaults.count)
        document_add(self, BLOCK_PARAGRAPH, STYLE_DIM,
                     text_format(self->arena, "Assumed: %s.", prose_list(self->arena, defaults)));
}

static void add_first_step(Document *self, NextSteps steps)
{
    if (steps.count)
        document_add(self, BLOCK_HEADING, STYLE_BOLD, "Next");
    vec_each(step, steps) {
        add_next_step(self, *step);
        if (step->command)
            return;
    }
}

static Document brief_of(const Inspection *inspection, NextSteps steps, Detail detail)
{
    Document self = document_for(inspection);

    add_scope(&self, inspection);
    add_places(&self, inspection, detail);
    add_gates(&self, &inspection->judgement);
    document_add(&self, BLOCK_PARAGRAPH, STYLE_DIM,
                 "`--verbose` has every finding, each file's verdict and the six gates.");
    add_verdict(&self, inspection, false);
    add_first_step(&self, steps);
    return self;
}

void check_print_brief(CheckReport report, size_t taken)
{
    NextSteps steps = next_steps(report.inspection, report.options);
    Detail detail =
        report.inspection->places.count > MOST_EXPLAINED ? DETAIL_ADVICE : DETAIL_REASONS;
    Document document = brief_of(report.inspection, steps, detail);

    while (detail < DETAIL_SOURCE && taken + document_height(&document, stdout) > SCREEN_LINES)
        document = brief_of(report.inspection, steps, ++detail);
    document_print_blocks(&document, stdout);
}
