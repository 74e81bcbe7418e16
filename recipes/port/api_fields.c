/* f"{a.std()=}" prints the text of its expression, which a port may change.
 *
 *     f"{a.std()=:.2f} {a=}"    ->    f"a.std()={a.std():.2f} a={a!r}"
 */
#include "recipes/port/api_forms.h"
#include "recipes/port/locations.h"

#include <string.h>

static bool may_be_edited(const RecipeContext *context, const Node *field)
{
    const LocationAnalysis *locations = port_locations(context, field);

    each_node(node, tree_of(field), field)
        if (location_has(location_at(locations, node), H_DEVICE) ||
            target_name_at(locations, node) ||
            gap_at(context->options->target, node).kind != GAP_NONE)
            return true;
    return false;
}

bool spell_out_field(RecipeContext *context, const Node *field)
{
    const char *text = tree_of(field)->text.data;
    uint32_t start = field->outer.start, end = field->outer.end;

    end += (uint32_t)strspn(text + end, " ");
    if (text[end] != '=')
        return false;
    end += 1 + (uint32_t)strspn(text + end + 1, " ");
    while (text[start - 1] == ' ')
        start--;
    const char *label = tree_text(tree_of(field), (Span){start, end});
    if (text[start - 1] != '{' || strpbrk(label, "{}\\\n") || !may_be_edited(context, field))
        return false;
    Rewrite *rw = propose(context, field, "spell out `%s`", label);
    const Node *statement = node_statement((Node *)field);
    replace_span(rw, statement, (Span){start - 1, start}, "%s{", label);
    replace_span(rw, statement, (Span){field->outer.end, end}, "%s", text[end] == '}' ? "!r" : "");
    return true;
}
