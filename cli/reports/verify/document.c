#include "cli/reports/verify/document.h"

#include "cli/options/retype.h"
#include "cli/reports/verify/figures.h"
#include "cli/reports/verify/growth.h"

#include <ctype.h>

/* Beyond the lines that Extent.most allows, for a passage's lead. */
enum { LEAD_LINES = 2 };

static void add_figure(Document *self, Figure figure)
{
    document_add(self, BLOCK_FIGURE, STYLE_PLAIN, NULL)->figure = figure;
}

void document_add_heading(Document *self, Extent extent, const char *text)
{
    document_add(self, BLOCK_HEADING, STYLE_BOLD,
                 extent.format == FORMAT_TEXT ? text_format(self->arena, "%s:", text) : text);
}

void document_add_next(Document *self, const char *purpose, const char *command)
{
    document_add(
        self, BLOCK_PARAGRAPH, STYLE_PLAIN,
        text_format(self->arena, "Next, %c%s:", tolower((unsigned char)*purpose), purpose + 1))
        ->command = command;
}

void document_add_passages(Document *self, Extent extent, Passages passages, const Verdict *verdict)
{
    vec_each(passage, passages) {
        bool is_whole = extent.most == SIZE_MAX || passage->is_brief;
        if (passage->is_cost && extent.format == FORMAT_HTML && verdict->after.runs)
            add_figure(self, cost_figure(self->arena, verdict));
        else
            document_add_lines(self, passage->lines, is_whole ? SIZE_MAX : extent.most + LEAD_LINES,
                               passage->keeps_end);
    }
}

void document_add_difference(Document *self, Extent extent, const Verdict *verdict)
{
    const Difference *difference = &verdict->difference;

    if (verdict->outcome != DIFFERENT || !difference->variable)
        return;
    if (difference->growth.points.count)
        add_figure(self, growth_figure(self->arena, &difference->growth));
    if (extent.format != FORMAT_HTML)
        return;
    document_add_heading(self, extent, "The first difference");
    add_figure(self, difference_figure(self->arena, difference));
}

void document_add_patch(Document *self, Extent extent, Bytes patch, const Verdict *verdict)
{
    if (!patch.size || extent.format == FORMAT_TEXT || extent.most != SIZE_MAX)
        return;
    document_add_heading(self, extent, "The diff");
    document_last(self)->is_folded = extent.format == FORMAT_MARKDOWN;
    add_figure(self, patch_figure(self->arena, patch, verdict));
}

static void add_change(Document *self, Extent extent, const ChangeResult *change)
{
    const char *place = change_place(self->arena, change);
    const char *detail = change_detail(self->arena, change);
    StyledText outcome = {outcome_name(change->outcome), outcome_style(change->outcome)};

    if (extent.format == FORMAT_TEXT) {
        Listing *listing = arena_one(self->arena, Listing);
        *listing = (Listing){.place = place, .message = detail, .tag = outcome};
        document_add(self, BLOCK_LISTING, STYLE_PLAIN, NULL)->listing = listing;
        return;
    }
    document_add_cell(self, STYLE_PLACE, place);
    document_add_cell(self, outcome.style, outcome.text);
    document_add_cell(self, STYLE_PLAIN, detail);
}

/* The worst first. */
static void add_changes(Document *self, Extent extent, const Review *review)
{
    const Verdict *verdict = &review->verdict;
    StringList rest = {0};
    size_t listed = 0;

    if (!verdict->changes.count) {
        document_add(self, BLOCK_PARAGRAPH, STYLE_BOLD,
                     text_format(self->arena, "%s.", review_coverage(review)))
            ->stands_apart = true;
        return;
    }
    document_add_heading(self, extent, review_coverage(review));
    if (extent.format != FORMAT_TEXT)
        document_add_table(self, "Change|Result|Evidence");
    for (int outcome = DIFFERENT; outcome >= IDENTICAL; outcome--) {
        size_t hidden = 0;
        vec_each(change, verdict->changes) {
            if ((int)change->outcome == outcome && listed++ < extent.most)
                add_change(self, extent, change);
            else
                hidden += (int)change->outcome == outcome;
        }
        if (hidden)
            vec_push(self->arena, &rest,
                     text_format(self->arena, "%zu %s", hidden, outcome_name((Outcome)outcome)));
    }
    if (rest.count)
        document_add(self, BLOCK_PARAGRAPH, STYLE_DIM,
                     text_format(self->arena, "  and %zu more changes (%s), which --verbose lists",
                                 listed - extent.most, text_join(self->arena, rest, ", ")));
}

static void add_findings(Document *self, Extent extent, const Review *review)
{
    const Verdict *verdict = &review->verdict;
    Passages evidence = {0}, costs = {0};

    passages_add_evidence(self->arena, &evidence, verdict);
    passages_add_costs(self->arena, &costs, verdict);
    document_add_passages(self, extent, evidence, verdict);
    document_add_difference(self, extent, verdict);
    add_changes(self, extent, review);
    if (passages_lines(self->arena, costs).count)
        document_add_heading(self, extent, "Cost");
    document_add_passages(self, extent, costs, verdict);
}

static void add_next(Document *self, const Review *review)
{
    const Options *options = review->options;
    Retyping again = {.without = OUTPUT_FLAGS, .extra = "--format markdown"};
    const char *purpose = "To have this as a comment for a pull request";

    if (review->verdict.outcome == DIFFERENT) {
        document_add_next(self, "To reproduce it", review->command);
        return;
    }
    if (review->verdict.outcome == INCONCLUSIVE && !options->report) {
        purpose = "To see the diff on a page, with the lines that ran marked";
        again.extra = "--report numlift-verify.html";
    }
    document_add_next(self, purpose, retype(self->arena, options, again));
}

static Document compose(const void *subject, Extent extent)
{
    const Review *review = subject;
    Arena *arena = review->arena;
    Outcome outcome = review->verdict.outcome;
    const char *run = run_with_settings(arena, &review->run);
    Document self = {.arena = arena,
                     .command = "verify",
                     .verdict = {outcome_name(outcome), outcome_style(outcome)}};

    if (extent.format == FORMAT_TEXT) {
        document_add_heading(
            &self, extent,
            text_format(arena, "Compared %s and %s, with %s", review->before, review->after, run));
        add_findings(&self, extent, review);
        document_add(&self, BLOCK_PARAGRAPH, self.verdict.style,
                     text_format(arena, "%s: %s.%s", self.verdict.text, review_claim(review),
                                 review_warning(review)))
            ->stands_apart = true;
        add_next(&self, review);
        return self;
    }
    document_add(
        &self, BLOCK_PARAGRAPH, STYLE_PLAIN,
        text_format(arena, "%s, with %s.%s", review_claim(review), run, review_warning(review)));
    vec_each(note, review->notes)
        document_add(&self, BLOCK_PARAGRAPH, STYLE_DIM, text_format(arena, "Note: %s.", *note));
    add_findings(&self, extent, review);
    document_add_step(&self, "To reproduce it", review->command);
    document_add_patch(&self, extent, review->patch, &review->verdict);
    return self;
}

void review_print_text(const Review *self)
{
    fit_print(compose, self, self->options->verbose, stdout, self->notes.count);
}

const char *review_markdown(const Review *self)
{
    return fit_markdown(compose, self, self->options->verbose);
}

const char *review_html(const Review *self)
{
    return fit_html(compose, self);
}
