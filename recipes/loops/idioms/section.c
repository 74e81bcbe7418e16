/* A part of a small array that each pass computes, for reading: `corners[0]`, `sample[:k]`. */
#include "recipes/loops/idioms/idiom.h"

/* The operands are the array, and then its subscripts and limits as they come in `call`. */
static Type section_type(const Expr *self, const Type *operands)
{
    Type type = operands[0];

    for (size_t i = 1; i < self->kids.count; i++) {
        type.is_wrong |= !type_is_within(operands[i], DT_INTEGER | DT_WEAK_INT);
        type.is_vague |= operands[i].is_vague;
    }
    return type;
}

/* The operand for a part of the subscript, if that is there. */
static Expr *next_operand(const Expr *self, const Node *part, size_t *next)
{
    return part ? self->kids.items[(*next)++] : NULL;
}

static const char *limit_text(Printer *printer, const Expr *limit)
{
    return limit ? at_least(printer, print_expression(printer, limit, (Layout){0}), BINDS_OR) : "";
}

static PrintedExpression print_section(Printer *printer, const Expr *self, Layout wanted)
{
    Arena *arena = printer->arena;
    StringList parts = {0};
    size_t next = 1;

    for (int i = 0; i < axis_count(self->axes & LOOP_AXES); i++)
        vec_push(arena, &parts, ":");
    each_child(index, self->call, 1) {
        const char *text = limit_text(
            printer, next_operand(self, index->kind == N_SLICE ? index->kids[0] : index, &next));
        if (index->kind == N_SLICE)
            text = text_format(arena, "%s:%s", text,
                               limit_text(printer, next_operand(self, index->kids[1], &next)));
        vec_push(arena, &parts, text);
    }
    const char *array =
        kid_text(printer, self, 0, loops_first(printer, self->kids.items[0]->axes), BINDS_ATOM);
    return fit(printer, atom(text_format(arena, "%s[%s]", array, text_join(arena, parts, ", "))),
               self, loops_first(printer, self->axes), wanted);
}

static Extents section_extents(RowWalk *walk, const Expr *self, const Extents *operands)
{
    int from = inner_rank(self->kids.items[0]->axes), to = inner_rank(self->axes);
    Extents extents = operands[0];
    size_t next = 1;

    each_child(index, self->call, 1) {
        Linear length = extent_at(operands[0], --from);
        if (index->kind != N_SLICE) {
            rows_index(walk, next_operand(self, index, &next), length);
            continue;
        }
        Expr *start = next_operand(self, index->kids[0], &next);
        extents.lengths[--to] =
            rows_cut(walk, start, next_operand(self, index->kids[1], &next), length);
        extents.has[to] = true;
    }
    for (int axis = inner_rank(self->axes); axis < MAX_INNER; axis++)
        extents.has[axis] = false;
    return extents;
}

Expr *section_of(Lowering *self, Expr *array, const Node *node)
{
    static const Idiom SECTION = {section_type, print_section, section_extents, .is_view = true};
    Expr *section = expr_add(self->nest, idiom_new(self, &SECTION), array);
    int rank = inner_rank(array->axes);

    if (array->firm != array->axes || rank < (int)node->count - 1 || (node->flags & IS_STORE) ||
        self->scalar_guards || !note_view(self, node->kids[0], array))
        return unsupported(self, node);
    each_child(index, node, 1) {
        if (index->kind != N_SLICE) {
            expr_add(self->nest, section, lower_scalar(self, index));
            rank--;
        } else if (index->kids[2]) {
            return unsupported(self, node);
        } else {
            each_child(limit, index, 0)
                expr_add(self->nest, section, lower_scalar(self, limit));
        }
    }
    for (size_t i = 1; i < section->kids.count; i++)
        if (varies(section->kids.items[i]) || i >= MAX_OPERANDS)
            return unsupported(self, node);
    section->call = node;
    section->axes = section->firm = (array->axes & LOOP_AXES) | inner_axes(rank);
    self->nest->has_stacks = true;
    return section;
}

static PrintedExpression print_copy(Printer *printer, const Expr *self, Layout wanted)
{
    return atom(
        text_format(printer->arena, "%s.copy()", kid_text(printer, self, 0, wanted, BINDS_ATOM)));
}

Expr *copy_of(Lowering *self, Expr *array)
{
    static const Idiom COPY = {.print = print_copy};

    return expr_add(self->nest, idiom_new(self, &COPY), array);
}
