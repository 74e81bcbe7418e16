/* All pairs, a block of rows at a time, so that memory does not grow with the square of the size.
 *
 *     for i in range(n):                      rows = max(1, 2**14 // max(1, n))
 *         for j in range(n):            ->    for i_start in range(0, n, rows):
 *             f[i] += g(x[i] - x[j])              i_stop = min(i_start + rows, n)
 *                                                 d = x[i_start:i_stop, None] - x[:n]
 *
 * The nest is checked as if it made the whole table. What may run for all passes at once may also
 * for each run of them in turn, so only the printer knows of the blocks. */
#include "recipes/loops/idioms/idiom.h"

/* Powers of two. A CPU's blocks stay in its cache, and a device's are as large as that allows. */
enum { HOST_BLOCK = 14, DEVICE_BLOCK = 16 };

bool is_in_blocks(const Nest *nest, const Loop *loop)
{
    return nest->scheme.has_blocks && !loop->parent;
}

bool spans_blocks(const Nest *nest, const Expr *value)
{
    return nest->scheme.has_blocks && (value->axes & axis_of(nest->top->loop)) &&
           axis_count(value->axes) > 1;
}

static void add_row_size(Nest *self, RowSize size)
{
    vec_each(known, self->row_sizes)
        if (known->loops == size.loops && known->array == size.array)
            return;
    vec_push(self->arena, &self->row_sizes, size);
}

bool fits_in_blocks(Nest *self, const Statement *statement, const Expr *value)
{
    Axes row = value->axes & ~axis_of(self->top->loop);
    bool is_measured = false;

    if (!spans_blocks(self, value) || (!(row & LOOP_AXES) && statement->folds))
        return false;
    /* An axis does not tell one array's from another's, so all that it may be of are measured. */
    vec_each(touch, self->touches) {
        const Expr *access = touch->access;
        if ((row & ~access->axes) || spans_blocks(self, access) ||
            axis_count(access->axes) > access->input->rank)
            continue;
        is_measured = true;
        add_row_size(self,
                     inner_rank(row) ? (RowSize){.array = access->input} : (RowSize){.loops = row});
    }
    if (is_measured || inner_rank(row) || axis_count(row) > 1)
        return is_measured;
    add_row_size(self, (RowSize){.loops = row});
    return true;
}

static bool scans(const Expr *value, Axes axis)
{
    bool found = value->kind == E_SCAN && (value->over & axis);

    vec_each(kid, value->kids)
        found |= scans(*kid, axis);
    return found;
}

static void find_scan(Statement *statement, void *data)
{
    Nest *self = data;

    if (statement->value && scans(statement->value, axis_of(self->top->loop)))
        refuse(self, STAYS_SMALL, statement->source, "builds on all the passes before it");
}

void check_blocks(Nest *self)
{
    if (!self->scheme.has_blocks)
        return;
    const Loop *root = self->top->loop;
    bool is_simple = root->is_vector && root->step == 1 && !root->descends &&
                     self->row_sizes.count && !self->draws && !self->counters.count &&
                     !self->collectors.count && !self->results.count && !self->allowances.count;

    vec_each(loop, self->loops)
        is_simple &= !(*loop)->is_vector || !has_index(self, trip_span(*loop));
    if (!is_simple)
        refuse(self, STAYS_SMALL, self->root, "starts a loop that cannot be cut into blocks");
    each_statement(self->statements, find_scan, self);
}

static Truth test_short_rows(const OperandValues *values)
{
    Shape shape = values->values[0].shape;
    double size = 1;

    for (int axis = 0; shape.ranked && axis < shape.rank; axis++)
        size *= dim_is_constant(shape.dims[axis]) ? (double)shape.dims[axis].offset : 1;
    return truth_of(size <= 1 << (HOST_BLOCK - 2));
}

void require_short_rows(Nest *self, Rewrite *rewrite)
{
    vec_each(size, self->row_sizes)
        if (size->array && !size->array->field && self->loops.count == 1)
            require_fact(rewrite,
                         (Predicate){self->root, OPERANDS(ON_ENTRY(size->array->node)),
                                     .test = test_short_rows, .role = FACT_VETO},
                         "a block holds several passes");
}

static const char *size_text(Printer *printer, RowSize size)
{
    StringList factors = {0};

    if (size.array)
        return text_format(printer->arena, "%s.size", input_text(printer, size.array));
    vec_each(loop, printer->nest->loops) {
        if (!(axis_of(*loop) & size.loops))
            continue;
        const char *count = trip_count(printer, *loop);
        bool is_bare = axis_count(size.loops) == 1 || !strpbrk(count, " +-");
        vec_push(printer->arena, &factors,
                 is_bare ? count : text_format(printer->arena, "(%s)", count));
    }
    return text_join(printer->arena, factors, " * ");
}

static Linear new_number(Printer *printer, const char *wish)
{
    Loop *stand_in = arena_one(printer->arena, Loop);

    *stand_in = (Loop){.node = printer->nest->root, .name = wish, .is_new = true, .step = 1};
    return linear_variable(nest_variable(printer->nest, (Variable){V_INDEX, .loop = stand_in}));
}

Block print_blocks(Printer *printer)
{
    Nest *nest = printer->nest;
    Arena *arena = printer->arena;
    const Loop *root = nest->top->loop;
    const char *max = print_builtin(printer, "max"),
               *index = root->name && !root->is_new && *root->name != '_' ? root->name : "block";
    const char *rows = fresh_name(printer->rewrite, nest->root, "block_rows");
    StringList sizes = {0};
    Block block = {.start = new_number(printer, text_format(arena, "%s_start", index)),
                   .stop = new_number(printer, text_format(arena, "%s_stop", index))};

    vec_each(size, nest->row_sizes)
        if (!list_contains(sizes, size_text(printer, *size)))
            vec_push(arena, &sizes, size_text(printer, *size));
    const char *start = print_linear(printer, block.start),
               *end = print_linear(printer, root->stop);
    block.size = text_format(arena, "%s = %s(1, 2**%d // %s(1, %s))", rows, max,
                             nest->target == TARGET_NUMPY ? HOST_BLOCK : DEVICE_BLOCK, max,
                             text_join(arena, sizes, ", "));
    block.header =
        text_format(arena, "for %s in %s(%s, %s, %s):", start, print_builtin(printer, "range"),
                    print_linear(printer, root->start), end, rows);
    block.end = text_format(arena, "%s = %s(%s + %s, %s)", print_linear(printer, block.stop),
                            print_builtin(printer, "min"), start, rows, end);
    return block;
}
