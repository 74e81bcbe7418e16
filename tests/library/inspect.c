/* Shows the tests what the function table says, as lines of JSON.
 *
 *     library_inspect          each row
 *     library_inspect FILE     what is inferred of each call that is a statement of FILE
 */
#include "base/files.h"
#include "rewrite/analysis/calls.h"
#include "rewrite/analysis/value_analysis.h"

#include <jansson.h>
#include <stdio.h>

static void print_line(json_t *line)
{
    (void)json_dumpf(line, stdout, JSON_COMPACT);
    (void)putchar('\n');
    json_decref(line);
}

/* As text, since JSON has no infinity. */
static json_t *bounds_of(Domain domain)
{
    const DomainBounds *bounds = domain_bounds(domain);

    return bounds ? json_pack("[oobbb]", json_sprintf("%g", bounds->low),
                              json_sprintf("%g", bounds->high), bounds->has_low, bounds->has_high,
                              bounds->has_nan)
                  : json_null();
}

static void print_row(const Api *row)
{
    print_line(json_pack("{si ss ss ss? si si si si si si si si so ss? si sI}", "id", row->id,
                         "owners", row->owners, "names", row->names, "parameters", row->parameters,
                         "arity", api_arity(row), "inputs", row->inputs, "effects", row->effects,
                         "result", row->result, "dtype", row->dtype, "kinds", row->kinds, "layout",
                         row->layout, "domain", row->domain, "bounds", bounds_of(row->domain),
                         "twin", api_name(row->twin), "item_rank", row->item_rank, "traits",
                         (json_int_t)row->traits));
}

static json_t *lengths_of(Shape shape)
{
    json_t *lengths = shape.ranked ? json_array() : json_null();

    for (int i = 0; shape.ranked && i < shape.rank; i++)
        json_array_append_new(lengths, dim_is_constant(shape.dims[i])
                                           ? json_integer(shape.dims[i].offset)
                                           : json_null());
    return lengths;
}

static void print_call(const Node *call)
{
    Value value = value_of(call);

    print_line(json_pack("{si si si so sb si si si}", "effects", callee_of(call)->effects, "kinds",
                         value.kinds, "dtypes", dtype_strong(value.dtypes), "shape",
                         lengths_of(value.shape), "has_axes", value.shape.has_axes, "writable",
                         value.writable, "row_order", value.row_order, "contiguous",
                         value.contiguous));
}

static bool print_calls(Arena *arena, const char *path)
{
    SourceText source = {.path = path};
    Error error = {0};
    Module *module = file_read(arena, path, &source.text, &error)
                         ? module_parse(arena, source, NULL, &error)
                         : NULL;

    if (!module)
        return false;
    vec_each(node, module->tree->nodes)
        if ((*node)->kind == N_CALL && (*node)->parent->kind == N_EXPRESSION)
            print_call(*node);
    return true;
}

int main(int count, char **words)
{
    Arena *arena = arena_new();
    bool succeeded = count < 2 || print_calls(arena, words[1]);

    for (size_t i = 0; count < 2 && api_at(i); i++)
        print_row(api_at(i));
    arena_free(arena);
    return !succeeded;
}
