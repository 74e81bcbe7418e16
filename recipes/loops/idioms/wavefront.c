/* A table in which each cell needs those above it and to its left. No row or column can be computed
 * at once, but the cells of one anti-diagonal need only earlier diagonals.
 *
 *     for i in range(1, n):                        for diagonal in range(2, n + m - 1):
 *         for j in range(1, m):              ->        i = np.arange(max(1, ...), min(n, ...))
 *             d[i, j] = ... d[i - 1, j] ...            j = diagonal - i
 *                                                      d[i, j] = ... d[i - 1, j] ...
 *
 * The two loops share one axis, so every subscript that follows them is an array of positions. */
#include "recipes/loops/idioms/idiom.h"

/* On shorter diagonals, the calls cost more than the elements did. */
enum { LEAST_SIDE = 80 };

const Node *inner_loop_of_table(const Node *root)
{
    const Node *body = root->kids[BODY], *inner = body->kids[0];

    return plain_range(root).call && body->count == 1 && plain_range(inner).call &&
                   !is_handful(inner)
               ? inner
               : NULL;
}

void check_wavefront(Nest *self)
{
    if (!self->scheme.is_wavefront)
        return;
    vec_each(loop, self->loops) {
        if ((*loop)->descends || (*loop)->step != 1)
            refuse(self, INDEPENDENT, (*loop)->node, "does not count up by one");
        (*loop)->must_run = (*loop)->index_is_value = true;
        vec_push(self->arena, &self->inequalities,
                 (Equality){linear_constant(LEAST_SIDE), trip_span(*loop)});
    }
    if (self->loops.count != 2 || self->allowances.count || self->counters.count ||
        self->results.count)
        refuse(self, INDEPENDENT, self->root, "starts a loop whose passes must keep their order");
}

StringList print_diagonals(Printer *printer)
{
    Nest *nest = printer->nest;
    Arena *arena = printer->arena;
    Loop *rows = nest->loops.items[0], *columns = nest->loops.items[1],
         *along = arena_one(arena, Loop);
    StringList lines = {0};

    *along = (Loop){.node = nest->root, .name = "diagonal", .is_new = true, .step = 1};
    Linear diagonal = linear_variable(nest_variable(nest, (Variable){V_INDEX, .loop = along}));
    Linear ends[] = {linear_shift(linear_add(diagonal, columns->stop, -1), 1),
                     linear_shift(linear_add(diagonal, columns->start, -1), 1)};
    const char *first = print_linear(printer, linear_add(rows->start, columns->start, 1));
    const char *beyond =
        print_linear(printer, linear_shift(linear_add(rows->stop, columns->stop, 1), -1));
    vec_push(arena, &lines,
             text_format(arena, "for %s in %s(%s, %s):", index_name(printer, along),
                         print_builtin(printer, "range"), first, beyond));
    const char *limits =
        text_format(arena, "%s(%s, %s), %s(%s, %s)", print_builtin(printer, "max"),
                    print_linear(printer, rows->start), print_linear(printer, ends[0]),
                    print_builtin(printer, "min"), print_linear(printer, rows->stop),
                    print_linear(printer, ends[1]));
    vec_push(arena, &lines,
             text_format(arena, "%s = %s", index_name(printer, rows),
                         print_numpy(printer, "arange", limits).text));
    vec_push(
        arena, &lines,
        text_format(arena, "%s = %s - %s", index_name(printer, columns), along->name, rows->name));
    return lines;
}
