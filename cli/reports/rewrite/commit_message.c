#include "cli/reports/rewrite/commit_message.h"

#include "cli/reports/rewrite/port.h"
#include "cli/reports/verify/review.h"
#include "recipes/registry.h"

#include <string.h>

enum { WIDTH = 72 };

/* Breaks at spaces. `margin` leads the first line, and as many spaces the others. */
static void add_wrapped(Buffer *out, const char *margin, const char *text)
{
    size_t column = strlen(margin);
    int indent = (int)column;

    buffer_puts(out, margin);
    for (bool first = true; *text; first = false) {
        size_t size = strcspn(text, " \n");
        if (!first && (column + 1 + size > WIDTH || text[-1] == '\n')) {
            buffer_printf(out, "\n%*s", indent, "");
            column = (size_t)indent;
        } else if (!first) {
            buffer_puts(out, " ");
            column++;
        }
        buffer_add(out, text, size);
        column += size;
        text += size + (text[size] != '\0');
    }
    buffer_puts(out, "\n");
}

static void add_site(Buffer *out, const Entry *entry, size_t recipe)
{
    Arena *arena = out->arena;
    const Site *site = entry->site;
    const char *other = site->recipe == recipe ? "" : recipe_info(site->recipe)->name;
    StringList lines = {0};

    buffer_printf(out, "%s: %s%s%s\n",
                  source_label(arena, entry->file, entry->file->path, site->line), other,
                  *other ? ": " : "", site->summary);
    vec_push(arena, &lines, entry_label(arena, entry));
    if (entry->result && !entry_is_verified(entry))
        vec_push(arena, &lines, text_format(arena, "inconclusive: %s", entry->result->reason));
    if (site->guard)
        vec_push(arena, &lines, text_format(arena, "guard: %s", site->guard));
    vec_each(condition, site->conditions) {
        const char *line = text_format(arena, "%s: %s", evidence_name(condition->evidence, true),
                                       condition_text(arena, condition));
        if (condition->evidence != PROVED && !list_contains(lines, line))
            vec_push(arena, &lines, line);
    }
    vec_each(line, lines)
        add_wrapped(out, "  - ", *line);
}

static void add_verification(Buffer *out, const Report *report)
{
    const Verdict *verdict = report->verdict;

    buffer_printf(out, "\n%s\n", report_verification(report));
    if (!verdict)
        return;
    StringList lines = verdict_evidence(out->arena, verdict);
    vec_each(line, lines)
        add_wrapped(out, "", *line);
    if (report->port)
        buffer_puts(out, "That run had the commits before the port applied.\n");
    else if (report->series.commits.count > 1)
        buffer_printf(out, "That run had all %zu commits of this series applied.\n",
                      report->series.commits.count);
}

static void add_port(Buffer *out, const Report *report, bool is_last)
{
    Arena *arena = out->arena;
    StringList details = port_details(report);

    buffer_puts(out, "\n");
    add_wrapped(out, "", port_sentence(report));
    if (!is_last) {
        buffer_puts(out, "That is of the whole series; its last commit has the details.\n");
        return;
    }
    vec_each(detail, details)
        add_wrapped(out, "", *detail);
    if (report->port->left.count)
        buffer_puts(out, "\nLeft for a person, by the lines before this series:\n\n");
    vec_each(left, report->port->left) {
        buffer_printf(out, "%s: %s\n",
                      source_label(arena, left->file, left->file->path, left->line), left->task);
        vec_each(reason, left->reasons)
            add_wrapped(out, "  - ", text_format(arena, "needs: %s", *reason));
    }
}

static Map sites_in_stages(const Report *report, size_t recipe)
{
    Map ids = {0};

    vec_each(plan, report->draft->plans) {
        const Stage *stage = plan_stage(plan, recipe);
        for (size_t i = 0; stage && i < stage->sites.count; i++)
            map_put(report->arena, &ids, plan->plan.sites.items[stage->sites.items[i]].id, plan);
    }
    return ids;
}

const char *commit_message(const Report *report, size_t recipe)
{
    Buffer out = {.arena = report->arena};
    Map ids = sites_in_stages(report, recipe);
    bool is_port = report->port && !(registry_phase(&ALL_RECIPES, PHASE_NUMPY) >> recipe & 1);
    bool is_last = recipe == report->series.recipes.items[report->series.recipes.count - 1];
    bool is_open = is_port && is_last && report->port->status >= PORT_UNFINISHED;

    buffer_printf(&out, "%s%s (%s)\n\n", is_open ? "Unfinished: " : "", recipe_info(recipe)->title,
                  recipe_info(recipe)->name);
    vec_each(entry, report->rewritten)
        if (map_get(&ids, entry->site->id))
            add_site(&out, entry, recipe);
    if (is_port)
        add_port(&out, report, is_last);
    else
        add_verification(&out, report);
    buffer_printf(&out, "\nRewritten-with: numlift %s, target %s\n", NUMLIFT_VERSION,
                  target_name(report->options->target));
    return buffer_text(&out);
}
