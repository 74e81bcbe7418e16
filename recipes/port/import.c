/* RR-import: import the target in place of NumPy, and convert arrays where they cross to the host.
 *
 *     import numpy as np                 import cupynumeric as np
 *     x = solve_banded(b, A, y)    ->    x = to_device(solve_banded(b, to_host(A), to_host(y)))
 *     plt.plot(x * 2)                    plt.plot(to_host(x * 2))
 *
 * Array work that the target cannot do is never handed to NumPy unasked. It becomes a declined
 * site, which the command lists as left for a person. */
#include "recipes/port/import.h"

#include "recipes/port/locations.h"
#include "recipes/recipes.h"
#include "recipes/registry.h"
#include "rewrite/engine/proposal.h"

#include <string.h>

enum { MOST_SUBJECTS = 3 };

typedef struct {
    const char *pattern;
    StringList subjects;
} Deed;

typedef struct PortSite {
    Rewrite *rewrite;
    Vec(Deed) deeds;
} PortSite;

static const char *deed_text(Arena *arena, const Deed *deed)
{
    const char *gap = strstr(deed->pattern, "%s");
    StringList named = deed->subjects;
    const char *rest = "";

    if (!gap)
        return deed->pattern;
    if (named.count > MOST_SUBJECTS) {
        named.count = MOST_SUBJECTS - 1;
        rest = text_format(arena, "` and %zu more", deed->subjects.count - named.count);
    }
    return text_format(arena, "%.*s`%s%s%s", (int)(gap - deed->pattern), deed->pattern,
                       text_join(arena, named, "`, `"), *rest ? rest : "`", gap + 2);
}

static Deed *deed_of(Arena *arena, PortSite *site, const char *pattern)
{
    vec_each(deed, site->deeds)
        if (text_equal(deed->pattern, pattern))
            return deed;
    vec_push(arena, &site->deeds, (Deed){.pattern = pattern});
    return &site->deeds.items[site->deeds.count - 1];
}

Rewrite *site_of_kind(Porter *self, const Node *node, SiteKind kind, const char *deed,
                      const char *subject)
{
    const Node *statement = node_statement((Node *)node);
    PortSite *site = self->sites[statement->id];
    StringList parts = {0};

    if (!site) {
        site = self->sites[statement->id] = arena_one(self->arena, PortSite);
        site->rewrite = propose(self->context, statement, "port it");
        mark(site->rewrite, ROUNDS_DIFFERENTLY);
    }
    if (!site->deeds.count || kind == SITE_ASKED_HOST)
        site->rewrite->kind = kind;
    Deed *own = deed_of(self->arena, site, deed);
    if (subject && !list_contains(own->subjects, subject))
        vec_push(self->arena, &own->subjects, subject);
    vec_each(each, site->deeds)
        vec_push(self->arena, &parts, deed_text(self->arena, each));
    site->rewrite->summary = text_join(self->arena, parts, "; ");
    return site->rewrite;
}

Rewrite *site_for(Porter *self, const Node *node, const char *deed, const char *subject)
{
    return site_of_kind(self, node, SITE_ORDINARY, deed, subject);
}

static void leave_as(Porter *self, const Node *node, SiteKind kind, const char *task,
                     const char *condition, const char *advice)
{
    if (!self->suppressions)
        self->suppressions = suppressions_of(self->arena, self->module->tree, &ALL_RECIPES);
    if (is_suppressed(self->suppressions, node, "RR-import"))
        return;
    Rewrite *rewrite = propose(self->context, node, "%s", task);
    rewrite->kind = kind;
    add_condition(rewrite,
                  (Condition){.sentence = condition, .evidence = REFUTED, .detail = advice});
}

void leave(Porter *self, const Node *node, const char *task, const char *condition,
           const char *advice)
{
    leave_as(self, node, SITE_ORDINARY, task, condition, advice);
}

void leave_gap(Porter *self, const Node *node, const char *what, const char *condition,
               const char *advice)
{
    leave_as(self, node, SITE_TARGET_GAP, text_format(self->arena, "do without %s", what),
             condition, advice);
}

void wrap(Rewrite *rewrite, const Node *node, const char *opening, const char *closing)
{
    const Node *statement = node_statement((Node *)node);

    if (*opening)
        replace_span(rewrite, statement, (Span){node->span.start, node->span.start}, "%s", opening);
    replace_span(rewrite, statement, (Span){node->span.end, node->span.end}, "%s", closing);
}

static void port_node(Porter *self, const Node *node, bool runs_compiled)
{
    if (node->kind == N_IMPORT)
        swap_import(self, node);
    if (node_is_statement(node))
        mend_annotation(self, node);
    if (!runs_compiled) {
        find_leftover(self, node);
        mend_boundary(self, node);
        mend_cupyx_call(self, node);
        find_failure(self, node);
        mend_scalars(self, node);
        mend_arguments(self, node);
        mend_overlaps(self, node);
    }
    mend_name(self, node);
}

static void visit(RecipeContext *context, Node *root)
{
    NodeList nodes = context->module->tree->nodes;

    if (context->options->target == TARGET_NUMPY)
        return;
    Porter self = {
        .context = context,
        .arena = context->arena,
        .module = context->module,
        .locations = port_locations(context, root),
        .target = context->options->target,
        .sites = arena_array(context->arena, PortSite *, nodes.count),
        .converted = arena_array(context->arena, bool, nodes.count),
    };
    vec_each(node, nodes) {
        Location value = location_at(self.locations, *node);
        self.names_numpy |= location_name(value, NAMES_TARGET) || location_name(value, NAMES_NUMPY);
    }
    load_h5py_first(&self);
    size_t compiled_until = 0;
    for (size_t id = root->id + 1; id < nodes.count; id++) {
        const Node *node = nodes.items[id];
        if (id > compiled_until && node->kind == N_FUNCTION && is_compiled_for_host(node))
            compiled_until = node->last_id;
        if (is_added_definition(node))
            id = node->last_id;
        else
            port_node(&self, node, id <= compiled_until);
    }
    each_child(statement, root->kids[0], 0)
        if (self.first_swap && guard_helper_defined_by(statement))
            retarget_guard_helper(self.first_swap, statement, self.target);
    add_preamble(&self);
}

const Recipe RR_IMPORT = {
    {.name = "RR-import",
     .phase = PHASE_TARGET,
     .rules = "N005",
     .title = "Import the target in place of NumPy",
     .whole_file = true,
     .needs_port = true,
     .why = "The swapped import is what moves the arrays. Host libraries cannot take the target's "
            "arrays, and the target lacks names that are no array work, so those places change "
            "with it.",
     .needs = "--port is given.\n"
              "The target has all the array work that the file does; what it lacks is listed, and "
              "goes to NumPy only if --on-host names it.\n"
              "No host library writes to an array that it is given.\n",
     .before = "import numpy as np\n"
               "\n"
               "u = np.linspace(0.0, 1.0, 5)\n"
               "with np.errstate(divide=\"ignore\"):\n"
               "    print(1 / u)\n",
     .after = "import cupynumeric as np\n"
              "import numpy as host_np\n"
              "\n"
              "u = np.linspace(0.0, 1.0, 5)\n"
              "with host_np.errstate(divide=\"ignore\"):\n"
              "    print(1 / u)\n"},
    visit,
};
