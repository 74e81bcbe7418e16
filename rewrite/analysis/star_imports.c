#include "rewrite/analysis/star_imports.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/library/python_names.h"

static void give_up_on(Symbol *symbol)
{
    symbol->captured = symbol->rebound_elsewhere = symbol->may_be_replaced = true;
}

void note_unseen_bindings(Module *module, const Node *place)
{
    vec_each(symbol, module->scope->variables)
        if ((*symbol)->bindings.count && (*symbol)->bindings.items[0]->id < place->id)
            give_up_on(*symbol);
}

static NodeKind binder_kind(const Symbol *symbol)
{
    return symbol && symbol->bindings.count ? symbol->bindings.items[0]->parent->kind : N_PASS;
}

static bool may_have_earlier_value(const Symbol *symbol)
{
    const Module *module = symbol->scope->module;

    if (symbol->scope != module->scope || symbol->may_be_replaced ||
        binder_kind(symbol) == N_IMPORTED)
        return false;
    return is_builtin_name(symbol->name) ||
           (module->scope->star_imports.count &&
            !text_starts_with(unbound_source(module, symbol->name), "builtins."));
}

/* The places in the module's own statements from which its functions may come to run. */
static NodeList find_entries(Module *module)
{
    NodeList found = {0};

    vec_each(at, module->tree->nodes) {
        Node *node = *at;
        NodeKind binder = binder_kind(node->symbol);
        if (frame_of(node) == module->scope &&
            (node->kind == N_LAMBDA ||
             ((binder == N_FUNCTION || binder == N_CLASS) && !(node->flags & IS_STORE))))
            vec_push(module->arena, &found, node);
    }
    return found;
}

static bool is_unbound_at(const Node *place, const Symbol *symbol)
{
    return place->step && !is_bound_before(place->step, symbol);
}

/* As after `from settings import *` and `if quick: n = 10`. */
static bool may_be_read_unbound(const Symbol *symbol, NodeList entries)
{
    Scope *frame = symbol->scope;
    const Node *captor = NULL;

    vec_each(at, symbol->mentions) {
        const Node *mention = *at;
        if (frame_of(mention) != frame)
            captor = captor ? captor : mention;
        else if ((!(mention->flags & IS_STORE) || mention->parent->kind == N_UPDATE) &&
                 is_unbound_at(mention, symbol))
            return true;
    }
    if (!captor)
        return false;
    while (frame_of(captor) != frame)
        captor = frame_of(captor)->node;
    vec_each(entry, entries)
        if ((*entry)->id >= captor->id && is_unbound_at(*entry, symbol))
            return true;
    /* Another file may call the reader afterwards. */
    return binder_kind(symbol) == N_FUNCTION && !is_bound_before(flow_of(frame)->exit, symbol);
}

void note_star_imports(Module *module)
{
    SymbolList exposed = {0};

    vec_each(import, module->imports)
        if (!(*import)->count)
            note_unseen_bindings(module, *import);
    vec_each(symbol, module->scope->variables)
        if (may_have_earlier_value(*symbol))
            vec_push(module->arena, &exposed, *symbol);
    if (!exposed.count)
        return;
    flow_of(module->scope);
    NodeList entries = find_entries(module);
    vec_each(symbol, exposed)
        if (may_be_read_unbound(*symbol, entries))
            give_up_on(*symbol);
}
