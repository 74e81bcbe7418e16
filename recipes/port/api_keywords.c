/* Calls that the target has, but not with these arguments. */
#include "recipes/common/conditions.h"
#include "recipes/port/api_forms.h"
#include "rewrite/library/quirks.h"

#include <string.h>

bool is_text(const Node *node, const char *words)
{
    const char *text = node_is(node, N_STRING) ? text_of(node) : "";

    return strlen(text) > 2 &&
           text_among(text_slice(arena_of(node), text + 1, strlen(text) - 2), words);
}

void remove_argument(Rewrite *rw, const Node *argument)
{
    const Node *whole = argument->parent->kind == N_KEYWORD ? argument->parent : argument;
    const Node *call = whole->parent;
    uint32_t place = node_index(whole);
    Span span = {place > 1 ? call->kids[place - 1]->outer.end : whole->outer.start,
                 place > 1                 ? whole->outer.end
                 : place + 1 < call->count ? call->kids[place + 1]->outer.start
                                           : call->span.end - 1};

    replace_span(rw, node_statement((Node *)call), span, "%s", "");
}

static void give_by_place(RecipeContext *context, const Node *call, const char *keyword, int place)
{
    const Node *value = call_argument(call, -1, keyword);

    if (!value)
        return;
    Rewrite *rw = propose(context, call, "give `%s` by place", keyword);
    require(rw,
            !call_has_splat(call) && call_positional_count(call) == place &&
                (int)node_index(value->parent) == place + 1,
            "`%s=` comes right after the arguments that go before it", keyword);
    replace(rw, value->parent, "%s", argument_text(value));
}

static void mask_reduction(RecipeContext *context, const Node *call, const char *name)
{
    const Api *row = row_of(call);

    if (!(quirks_of(context->options->target, row->id) & QUIRK_TAKES_NO_MASK))
        return;
    if (row->traits & FN_EXTREME)
        require(write_helper_call(context, call, name, "_extreme", api_name(row->id)),
                call_argument(call, -1, "initial"), "the call gives `initial=`");
    else
        write_helper_call(context, call, name,
                          text_format(context->arena, "_%s", api_name(row->id)), NULL);
}

void ask_for_stable_sort(RecipeContext *context, const Node *call, const Node *argument)
{
    const Node *whole = argument->parent->kind == N_KEYWORD ? argument->parent : argument;

    replace(propose(context, call, "ask for a stable sort by its `kind`"), whole, "%s%s",
            whole == argument ? "" : "kind=",
            whole->parent->parent->kind == N_STRING ? "'stable'" : "\"stable\"");
}

/* Both runtimes want both bounds. */
static bool add_missing_bound(RecipeContext *context, const Node *call, const char *keyword)
{
    const Node *bound = call_argument(call, -1, keyword);

    if (call->count != 3 || call_positional_count(call) != 1 || !bound)
        return false;
    replace(propose(context, call, "give both bounds by place"), bound->parent,
            text_equal(keyword, "min") ? "%s, None" : "None, %s", argument_text(bound));
    return true;
}

void mend_keyword(RecipeContext *context, const Node *call, Gap gap)
{
    const Api *api = api_function(gap.name);
    int place = renamed_place(api->id, gap.keyword);

    if (api->id == NP_CLIP && place >= 0 && add_missing_bound(context, call, gap.keyword))
        return;
    if (text_equal(gap.keyword, "stable"))
        ask_for_stable_sort(context, call, call_argument(call, -1, "stable"));
    if (place >= 0)
        give_by_place(context, call, gap.keyword, place);
    if (text_equal(gap.keyword, "where") && api_is_ufunc(api)) {
        Rewrite *rw =
            write_helper_call(context, call, gap.name, "_where", gap.name + strlen("numpy."));
        require(rw, !call_has_splat(call) && call_positional_count(call) == api->inputs,
                "`out` is given by name");
    } else if (text_among(gap.keyword, "where initial")) {
        mask_reduction(context, call, gap.name);
    } else if (api->id == NP_UNIQUE) {
        write_helper_call(context, call, gap.name, "_unique", NULL);
    }
}
