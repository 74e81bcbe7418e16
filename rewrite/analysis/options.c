/* A script's command-line options, as argparse gives them. */
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/infer.h"

bool declares_option(const Node *call, const char *name)
{
    each_child(flag, call, 1) {
        const char *at = flag->kind == N_STRING ? text_of(flag) + 1 : "", *letter = name;
        for (at += strspn(at, "-"); *letter && (*at == *letter || (*at == '-' && *letter == '_'));
             at++)
            letter++;
        if (!*letter && (*at == '"' || *at == '\''))
            return true;
    }
    return false;
}

/* The call that a variable is given, if it is used only for its attributes. */
static const Node *sole_call(const Node *name)
{
    Symbol *symbol = name->symbol;

    if (!symbol || symbol->bindings.count != 1 || !is_confined(symbol) ||
        !assignment_target(symbol->bindings.items[0]->parent))
        return NULL;
    vec_each(mention, symbol->mentions) {
        const Node *user = (*mention)->parent;
        if (*mention != symbol->bindings.items[0] &&
            (user->kind != N_ATTRIBUTE || (user->flags & IS_STORE) || *user->name == '_'))
            return NULL;
    }
    const Node *value = symbol->bindings.items[0]->parent->kids[0];
    return value->kind == N_CALL ? value : NULL;
}

/* The only `add_argument` that may set the option, or NULL. */
static const Node *declaration_of(const Node *parser, const char *name)
{
    const Node *made = sole_call(parser), *found = NULL;

    if (!made || !text_equal(qualified_name(made->kids[0]), "argparse.ArgumentParser") ||
        call_positional_count(made) > 1 ||
        !call_keywords_among(made, "prog usage description epilog formatter_class"))
        return NULL;
    vec_each(mention, parser->symbol->mentions) {
        const Node *method = (*mention)->parent, *call = method->parent;
        if (((*mention)->flags & IS_STORE) || text_among(method->name, "parse_args error"))
            continue;
        if (!text_equal(method->name, "add_argument") || call->kind != N_CALL ||
            call_has_splat(call) || call_argument(call, -1, "dest"))
            return NULL;
        each_child(flag, call, 1)
            if (flag->kind != N_KEYWORD && (flag->kind != N_STRING || flag->count))
                return NULL;
        if (declares_option(call, name) && found)
            return NULL;
        found = declares_option(call, name) ? call : found;
    }
    return found;
}

Value infer_option(const Node *attribute)
{
    const Node *parsing = map_get(&attribute->scope->module->calls, "parse_args")
                              ? sole_call(attribute->kids[0])
                              : NULL;

    if (!parsing || parsing->kids[0]->kind != N_ATTRIBUTE || parsing->count > 2 ||
        !text_equal(parsing->kids[0]->name, "parse_args") || !call_keywords_among(parsing, "args"))
        return value_unknown();
    const Node *call = declaration_of(parsing->kids[0]->kids[0], attribute->name);
    if (!call || !call_keywords_among(call, "type default required choices help metavar"))
        return value_unknown();
    const Node *type = call_argument(call, -1, "type"), *usual = call_argument(call, -1, "default");
    FunctionId id = api_function(type ? qualified_name(type) : NULL)->id;
    if ((id != PY_INT && id != PY_FLOAT) ||
        (usual && usual->kind != N_INT && usual->kind != N_FLOAT))
        return value_unknown();
    Value value = value_of_kind(api_row(id)->kinds | (node_is(usual, N_INT) ? K_INT : 0) |
                                (node_is(usual, N_FLOAT) ? K_FLOAT : 0));
    bool is_always_given = usual || node_is(call_argument(call, -1, "required"), N_TRUE) ||
                           text_of(call->kids[1])[1] != '-';
    return is_always_given ? value : value_join(arena_of(call), value, value_none());
}
