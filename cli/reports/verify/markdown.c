/* For a pull request. Whatever came from the user's program is fenced or escaped. */
#include "cli/reports/page.h"
#include "cli/reports/verify/review.h"

/* GitHub refuses a comment of more than 65,536 characters. */
enum { LONGEST_PATCH = 40000, MOST_ROWS = 100 };

static void add_changes(Buffer *out, const Review *review)
{
    Arena *arena = out->arena;
    size_t listed = 0, count = review->verdict.changes.count;

    buffer_printf(out, "\n%s.\n%s", review_coverage(review),
                  count ? "\n| Change | Result | Evidence |\n|---|---|---|\n" : "");
    for (int outcome = DIFFERENT; outcome >= IDENTICAL; outcome--) {
        vec_each(change, review->verdict.changes)
            if ((int)change->outcome == outcome && listed++ < MOST_ROWS)
                buffer_printf(out, "| %s | %s | %s |\n",
                              markdown_escaped(arena, change_place(arena, change)),
                              outcome_name(change->outcome),
                              markdown_escaped(arena, change_detail(arena, change)));
    }
    if (count > MOST_ROWS)
        buffer_printf(out, "| and %zu more | | |\n", count - MOST_ROWS);
}

const char *review_markdown(const Review *self)
{
    Arena *arena = self->arena;
    const Verdict *verdict = &self->verdict;
    StringList costs = verdict_costs(arena, verdict);
    Buffer out = {.arena = arena};

    buffer_printf(&out, "### numlift verify: %s\n\n%s.%s\n", outcome_name(verdict->outcome),
                  markdown_escaped(arena, review_claim(self)), review_warning(self));
    markdown_add_fenced(&out, "text", text_join(arena, verdict_evidence(arena, verdict), "\n"));
    add_changes(&out, self);
    buffer_puts(&out, costs.count ? "\n" : "");
    vec_each(line, costs)
        buffer_printf(&out, "- %s\n", markdown_escaped(arena, *line));
    vec_each(note, self->notes)
        buffer_printf(&out, "\nNote: %s.\n", markdown_escaped(arena, *note));
    buffer_puts(&out, "\nThe command:\n");
    markdown_add_fenced(&out, "sh", self->command);
    if (self->patch.size && self->patch.size <= LONGEST_PATCH) {
        buffer_puts(&out, "\n<details><summary>The diff</summary>\n");
        markdown_add_fenced(&out, "diff", self->patch.data);
        buffer_puts(&out, "\n</details>\n");
    }
    return buffer_text(&out);
}
