/* For a pull request. Whatever came from the user's program is fenced or escaped. */
#include "cli/markup.h"
#include "cli/review.h"

#include <string.h>

/* GitHub refuses a comment of more than 65,536 characters. */
enum { LONGEST_PATCH = 40000, MOST_ROWS = 100 };

static const char *plain(Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};

    for (const char *at = markup_printable(arena, text); *at; at++) {
        if (strchr("\\`*_[]<>|~&$#@", *at))
            buffer_puts(&out, "\\");
        buffer_add(&out, *at == '\n' ? " " : at, 1);
    }
    return buffer_text(&out);
}

static void add_fenced(Buffer *out, const char *language, const char *text)
{
    const char *fence = "```";

    while (strstr(text, fence))
        fence = text_format(out->arena, "%s`", fence);
    buffer_printf(out, "\n%s%s\n%s%s%s\n", fence, language, markup_printable(out->arena, text),
                  text_ends_with(text, "\n") ? "" : "\n", fence);
}

static void add_changes(Buffer *out, const Review *review)
{
    Arena *arena = out->arena;
    size_t listed = 0, count = review->verdict.changes.count;

    buffer_printf(out, "\n%s.\n%s", review_coverage(review),
                  count ? "\n| Change | Result | Evidence |\n|---|---|---|\n" : "");
    for (int outcome = DIFFERENT; outcome >= IDENTICAL; outcome--) {
        vec_each(change, review->verdict.changes)
            if ((int)change->outcome == outcome && listed++ < MOST_ROWS)
                buffer_printf(out, "| %s | %s | %s |\n", plain(arena, change_place(arena, change)),
                              outcome_name(change->outcome),
                              plain(arena, change_detail(arena, change)));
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

    buffer_printf(&out, "### numlift verify: %s\n\n%s.\n", outcome_name(verdict->outcome),
                  plain(arena, review_claim(self)));
    add_fenced(&out, "text", text_join(arena, verdict_evidence(arena, verdict), "\n"));
    add_changes(&out, self);
    buffer_puts(&out, costs.count ? "\n" : "");
    vec_each(line, costs)
        buffer_printf(&out, "- %s\n", plain(arena, *line));
    vec_each(note, self->notes)
        buffer_printf(&out, "\nNote: %s.\n", plain(arena, *note));
    buffer_puts(&out, "\nThe command:\n");
    add_fenced(&out, "sh", self->command);
    if (self->patch.size && self->patch.size <= LONGEST_PATCH) {
        buffer_puts(&out, "\n<details><summary>The diff</summary>\n");
        add_fenced(&out, "diff", self->patch.data);
        buffer_puts(&out, "\n</details>\n");
    }
    return buffer_text(&out);
}
