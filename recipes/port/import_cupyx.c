/* RR-import: SciPy's functions that CuPy has too.
 *
 *     from scipy.ndimage import convolve    ->    from cupyx.scipy.ndimage import convolve
 *
 * Where SciPy's name has other uses, only the calls change, to `device_ndimage.convolve`. */
#include "recipes/port/api_library.h"
#include "recipes/port/import.h"
#include "rewrite/library/scipy_twins.h"

static const Node *call_through(const Node *name)
{
    while (name->parent->kind == N_ATTRIBUTE)
        name = name->parent;
    return name->parent->kind == N_CALL && name->parent->kids[0] == name ? name->parent : NULL;
}

static bool is_swapped(const Porter *self, const Node *imported)
{
    Symbol *symbol =
        imported->kind == N_IMPORTED && imported->count ? imported->kids[0]->symbol : NULL;

    if (!symbol || !text_starts_with(imported->name, "scipy.") || symbol->bindings.count != 1 ||
        symbol->mentions.count < 2 || (!symbol->scope->parent && is_read_in_project(symbol)) ||
        (imported->parent->count > 1 && !(imported->parent->flags & IS_FROM)))
        return false;
    vec_each(mention, symbol->mentions) {
        const Node *call = call_through(*mention);
        if (*mention != imported->kids[0] &&
            (!call || is_compiled(call) || !residency_of(self->locations, call)->cupyx))
            return false;
    }
    return true;
}

void swap_scipy_import(Porter *self, const Node *statement)
{
    Arena *arena = self->arena;
    StringList swapped = {0}, kept = {0};

    each_child(imported, statement, 0)
        if (is_swapped(self, imported))
            vec_push(arena, &swapped, text_of(imported));
        else
            vec_push(arena, &kept, text_of(imported));
    if (!swapped.count)
        return;
    Rewrite *rewrite = site_for(self, statement, "import CuPy's twins of SciPy's functions", NULL);
    const char *text = text_of(statement), *source = statement->kids[0]->name;
    uint32_t start = statement->span.start + (uint32_t)(strstr(text, "scipy") - text);
    const char *module = text_slice(arena, source, (size_t)(strrchr(source, '.') - source));
    if (kept.count)
        replace(rewrite, statement, "from cupyx.%s import %s%sfrom %s import %s", module,
                text_join(arena, swapped, ", "), separator_after(statement), module,
                text_join(arena, kept, ", "));
    else
        replace_span(rewrite, statement, (Span){start, start}, "cupyx.");
}

static void rename_callee(Porter *self, const Node *call, const char *dotted)
{
    const Node *root = call->kids[0];
    const char *name = strrchr(dotted, '.'), *module = dotted + strlen("scipy.");

    while (root->kind == N_ATTRIBUTE)
        root = root->kids[0];
    if (root->symbol && root->symbol->bindings.count &&
        is_swapped(self, root->symbol->bindings.items[0]->parent))
        return;
    module = text_slice(self->arena, module, (size_t)(name - module));
    replace(site_for(self, call, "work %s out on the device", brief_text(call->kids[0])),
            call->kids[0], "%s%s", use_cupyx(self, call, module), name);
}

void mend_cupyx_call(Porter *self, const Node *call)
{
    const char *dotted = residency_of(self->locations, call)->cupyx;

    if (!dotted || text_starts_with(dotted, "cupyx."))
        return;
    rename_callee(self, call, dotted);
    each_child(argument, call, 1) {
        const Node *value = argument->kind == N_KEYWORD ? argument->kids[0] : argument;
        if (cupyx_takes_array(dotted, argument))
            give_as_array(self, value);
        else if (location_has(location_at(self->locations, value), H_DEVICE))
            send_to_host(self, value, AS_NUMBER);
    }
}
