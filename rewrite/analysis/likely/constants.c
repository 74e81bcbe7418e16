/* Numbers that a program takes from its settings: another module, or an option's default. They
 * give sizes, and are never taken for a handful. */
#include "rewrite/analysis/likely/policy.h"

#include <ctype.h>

Guess guess_setting(Guess known)
{
    return known.form == FORM_NUMBER && guess_magnitude(known).is_known
               ? (Guess){.form = FORM_NUMBER,
                         .detail = known.detail,
                         .is_example = known.is_example}
               : guess_form(FORM_UNKNOWN);
}

/* A package imports mostly functions and classes, and reading their files would be wasted. */
static bool may_be_setting(const Module *module, const char *name)
{
    if (is_in_package(module))
        for (; *name; name++)
            if (islower((unsigned char)*name))
                return false;
    return true;
}

Guess guess_imported(Module *module, const char *dotted)
{
    const char *dot = strrchr(dotted, '.');
    const Symbol *symbol =
        dot && may_be_setting(module, dot + 1) ? symbol_imported_as(module, dotted) : NULL;
    Guess result = guess_form(FORM_NOTHING);

    for (size_t i = 0; symbol && i < symbol->bindings.count; i++)
        result = guess_join(result, guess_of(symbol->bindings.items[i]));
    return guess_setting(result);
}

static const Node *default_of(const Node *attribute)
{
    const Module *module = attribute->scope->module;
    const NodeList *options = map_get(&module->calls, "add_argument");

    vec_each(frame, module->frames) {
        const Symbol *field =
            (*frame)->node->kind == N_CLASS ? map_get(&(*frame)->symbols, attribute->name) : NULL;
        if (field)
            return field->bindings.count ? field->bindings.items[0] : NULL;
    }
    for (size_t i = 0; options && i < options->count; i++)
        if (declares_option(options->items[i], attribute->name))
            return call_argument(options->items[i], -1, "default");
    return NULL;
}

Guess guess_default(const Node *attribute)
{
    const Node *value = default_of(attribute);
    Guess result = guess_setting(value ? guess_of(value) : guess_form(FORM_UNKNOWN));

    result.is_example = true;
    return result;
}
