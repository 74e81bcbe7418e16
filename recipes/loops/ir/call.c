/* Calls of library functions, and what does the same for a whole array. */
#include "recipes/loops/ir/lower.h"

#include <string.h>

typedef struct {
    const char *owner, *names;
    uint32_t arguments;
    FunctionKind kind;
    const char *numpy; /* "" for the same name in NumPy; NULL where the call itself will do */
    bool is_exact;     /* gives the same bits on scalars and arrays */
    bool is_partial;   /* fails or warns on some finite numbers */
} Function;

static const Function FUNCTIONS[] = {
    {"math", "sqrt", 1, F_DOUBLE, "", true, true},
    {"math", "fabs", 1, F_DOUBLE, "", true, false},
    {"math", "copysign", 2, F_DOUBLE, "", true, false},
    {"math", "sin cos tan tanh radians degrees", 1, F_DOUBLE, "", false, false},
    {"math", "exp expm1 log log1p log2 log10 sinh cosh", 1, F_DOUBLE, "", false, true},
    {"math", "asin acos atan asinh acosh atanh", 1, F_DOUBLE, "arc", false, true},
    {"math", "atan2", 2, F_DOUBLE, "arc", false, false},
    {"math", "hypot", 2, F_DOUBLE, "", false, false},
    {"math", "fmod", 2, F_OF_DOUBLE, "", true, true},
    {"math", "pow", 2, F_OF_DOUBLE, "power", false, true},
    {"math", "floor ceil trunc", 1, F_WHOLE, "", true, true},
    {"math", "isnan isinf isfinite", 1, F_TEST, "", true, false},
    {"builtins", "int", 1, F_WHOLE, NULL, true, true},
    {"builtins", "round", 1, F_WHOLE, "rint", true, true},
    {"builtins", "float", 1, F_FLOAT, NULL, true, false},
    {"builtins", "abs", 1, F_ABS, NULL, true, false},
    {"numpy", "sqrt", 1, F_INEXACT, NULL, true, true},
    {"numpy", "rint fabs", 1, F_INEXACT, NULL, true, false},
    {"numpy", "sin cos tan arctan tanh arcsinh cbrt deg2rad rad2deg radians degrees", 1, F_INEXACT,
     NULL, false, false},
    {"numpy", "exp exp2 expm1 log log2 log10 log1p arcsin arccos sinh cosh arccosh arctanh", 1,
     F_INEXACT, NULL, false, true},
    {"numpy", "sign negative square conj conjugate", 1, F_PROMOTED, NULL, true, false},
    {"numpy", "add subtract multiply", 2, F_PROMOTED, NULL, true, false},
    {"numpy", "maximum minimum fmax fmin", 2, F_PROMOTED, NULL, false, false},
    {"numpy", "clip", 3, F_PROMOTED, NULL, false, false},
    {"numpy", "floor ceil trunc sinc", 1, F_OF_FLOAT, NULL, false, false},
    {"numpy", "arctan2 hypot copysign heaviside logaddexp", 2, F_OF_FLOAT, NULL, false, false},
    {"numpy", "power divide true_divide mod fmod remainder", 2, F_OF_FLOAT, NULL, false, true},
    {"numpy", "abs absolute", 1, F_REAL, NULL, true, false},
    {"numpy", "isnan isinf isfinite signbit logical_not", 1, F_BOOL, NULL, true, false},
    {"numpy", "logical_and logical_or logical_xor", 2, F_BOOL, NULL, true, false},
};

static const Function *function_named(const char *dotted, uint32_t arguments, Arena *arena)
{
    const char *dot = dotted ? strrchr(dotted, '.') : NULL;
    const char *owner = dot ? text_slice(arena, dotted, (size_t)(dot - dotted)) : NULL;

    for (size_t i = 0; dot && i < COUNT_OF(FUNCTIONS); i++)
        if (text_equal(owner, FUNCTIONS[i].owner) && text_among(dot + 1, FUNCTIONS[i].names) &&
            arguments == FUNCTIONS[i].arguments)
            return &FUNCTIONS[i];
    return NULL;
}

static const char *counterpart(Arena *arena, const Function *function, const char *dotted)
{
    const char *name = strrchr(dotted, '.') + 1;

    if (text_equal(function->numpy, "arc"))
        return text_format(arena, "arc%s", name + 1);
    return text_equal(function->numpy, "") ? name : function->numpy;
}

/* math.sqrt(2), which its author has seen to work. */
static bool is_literal_call(const Expr *call)
{
    return call->kids.count == 1 && call->kids.items[0]->kind == E_LITERAL;
}

static bool reaches_subscript(const Node *root, const Node *node, int depth)
{
    for (; !node_is_statement(node->parent); node = node->parent)
        if (node->parent->kind == N_SUBSCRIPT && node != node->parent->kids[0])
            return true;
    const Symbol *symbol = local_symbol(assignment_target(node->parent));
    for (size_t i = 0; symbol && depth && i < symbol->mentions.count; i++) {
        const Node *read = symbol->mentions.items[i];
        if (read->id > node->last_id && node_contains(root, read) && !(read->flags & IS_STORE) &&
            reaches_subscript(root, read, depth - 1))
            return true;
    }
    return false;
}

/* An int64 cannot hold every whole float, so it is used only where nothing else will do. */
static FunctionKind whole_kind(const Lowering *self, const Node *call, const Expr *result)
{
    if (reaches_subscript(self->helper_depth ? frame_of(call)->node : self->nest->root, call, 2))
        return F_SUBSCRIPT;
    bool widens = is_call_to(call, "builtins", "int") && result->kids.items[0]->kind == E_ACCESS;
    return widens ? F_INTEGER : F_WHOLE;
}

static Expr *lower_function(Lowering *self, const Node *call, const Function *function)
{
    Expr *result = like_source(self, E_CALL, call);
    bool takes_scalars = function->kind < F_PART;

    each_child(argument, call, 1)
        add_operand(self, result, argument,
                    takes_scalars ? lower_scalar(self, argument)
                                  : lower_expression(self, argument));
    result->function = function->kind == F_WHOLE ? whole_kind(self, call, result) : function->kind;
    result->is_boolean = function->kind == F_TEST || function->kind == F_BOOL;
    if (function->is_partial && (takes_scalars || varies(result)) && !is_literal_call(result))
        note_partial(self, result, true);
    if (varies(result) || result->uses_ufunc) {
        result->name = counterpart(self->arena, function, qualified_name(call->kids[0]));
        if (result->function == F_WHOLE && !result->name)
            result->name = "trunc";
        /* A float has two zeros. */
        self->nest->rounds_differently |= !function->is_exact || result->function == F_WHOLE;
    }
    if (!result->name)
        is_in_sight(self, call->kids[0]);
    return result;
}

static bool is_never_nan(const Expr *value)
{
    if (value->kind == E_LITERAL)
        return !value->source || !strstr(text_of(value->source), "nan");
    if (value->kind == E_BINARY && value->op <= OP_MULTIPLY) {
        vec_each(kid, value->kids)
            if (!is_never_nan(*kid) || ((*kid)->source && strstr(text_of((*kid)->source), "inf")))
                return false;
        return true;
    }
    return value->kind == E_INDEX || value->kind == E_POSITION;
}

/* Python keeps the first unless the second beats it, so a NaN wins only if it comes first. */
Expr *extreme_of(Lowering *self, bool is_max, Expr *first, Expr *second)
{
    Operator beats = is_max ? OP_GREATER : OP_LESS;

    if ((varies(first) || varies(second)) && !is_never_nan(first) && !is_never_nan(second)) {
        first = name_value(self, first, "first");
        second = name_value(self, second, "second");
        return select_between(self, expr_pair(self->nest, E_COMPARE, beats, second, first), second,
                              first);
    }
    Expr *result = expr_pair(self->nest, E_EXTREME, beats, first, second);
    if (is_never_nan(second))
        result->name = is_max ? "maximum" : "minimum";
    else
        result->name = is_max ? "fmax" : "fmin";
    /* They may pick the other of two zeros. */
    self->nest->rounds_differently |= varies(result);
    return result;
}

/* What all passes share stays as the author wrote it. */
static Expr *as_written(Lowering *self, const Node *node, NodeList slots, ExprList kids,
                        Expr *meaning)
{
    if (varies(meaning))
        return meaning;
    Expr *kept = like_source(self, E_HELPER, node);
    for (size_t i = 0; i < kids.count && i < slots.count; i++)
        add_operand(self, kept, slots.items[i], kids.items[i]);
    if (node->kind == N_CALL && !callee_of(node)->receiver)
        is_in_sight(self, node->kids[0]);
    kept->definition = meaning;
    kept->axes = meaning->axes;
    kept->firm = meaning->firm;
    return kept;
}

static Expr *lower_extreme(Lowering *self, const Node *call)
{
    ExprList kids = {0};
    Expr *result = NULL;

    each_child(argument, call, 1) {
        Expr *next = lower_scalar(self, argument);
        vec_push(self->arena, &kids, next);
        result =
            result ? extreme_of(self, is_call_to(call, "builtins", "max"), result, next) : next;
    }
    return result ? as_written(self, call, callee_of(call)->arguments, kids, result)
                  : unsupported(self, call);
}

static Expr *lower_factor(Lowering *self, const Node *node)
{
    return is_input(self, node) ? whole_input(self, node, 1) : lower_expression(self, node);
}

/* One matrix times the vector of each pass. */
static Expr *matvec(Lowering *self, const Node *node, Expr *first, Expr *second)
{
    bool matrix_leads = inner_rank(first->firm) == 2;
    Expr *matrix = matrix_leads ? first : second, *vector = matrix_leads ? second : first;
    Expr *product =
        expr_pair(self->nest, E_MATVEC, matrix_leads ? OP_MATMUL : OP_NONE, vector, matrix);

    if (matrix->axes != inner_axes(2) || vector->firm != vector->axes ||
        is_call_to(node, "numpy", "inner"))
        return unsupported(self, node);
    product->axes = product->firm = vector->axes;
    demand_a_pass(self);
    product->name = "sum";
    product->keeps_dtype = true;
    self->nest->rounds_differently |= varies(product);
    return product;
}

Expr *lower_product(Lowering *self, const Node *node, const Node *left, const Node *right)
{
    Expr *first = lower_factor(self, left), *second = lower_factor(self, right);
    Expr *term = expr_pair(self->nest, E_BINARY, OP_MULTIPLY, first, second);
    Node *slots[] = {(Node *)left, (Node *)right};

    if (inner_rank(first->firm) + inner_rank(second->firm) == 3)
        return as_written(self, node, (NodeList){.items = slots, .count = 2}, term->kids,
                          matvec(self, node, first, second));
    if (inner_rank(first->firm) != 1 || inner_rank(second->firm) != 1 ||
        inner_rank(term->axes) != 1)
        return unsupported(self, node);
    term->keeps_dtype = true;
    Expr *total = reduce(self, "sum", term, inner_axes(1));
    total->keeps_dtype = true;
    return as_written(self, node, (NodeList){.items = slots, .count = 2}, term->kids, total);
}

/* Over all that one pass had of it. */
static Expr *lower_reduction(Lowering *self, const Node *call)
{
    const Callee *callee = callee_of(call);
    Expr *operand = lower_expression(self, callee->arguments.items[0]);
    bool is_builtin = text_equal(callee->owner, "builtins");
    bool is_norm = text_equal(callee->name, "norm");
    int rank = inner_rank(operand->axes);

    if (!rank || (rank > 1 && (is_builtin || is_norm)))
        return unsupported(self, call);
    Expr *result =
        reduce(self, is_norm ? "linalg.norm" : callee->name, operand, operand->axes & INNER_AXES);
    result->keeps_dtype = is_builtin;
    result->is_boolean = text_among(callee->name, "any all");
    /* These raise on an empty row. */
    if (text_among(callee->name, "max min amax amin argmax argmin")) {
        if (self->speculation)
            return unsupported(self, call);
        demand_a_pass(self);
    }
    if (rank > 1 && text_starts_with(callee->name, "arg"))
        return unsupported(self, call);
    return as_written(self, call, callee->arguments, (ExprList){.items = &operand, .count = 1},
                      result);
}

static Expr *lower_where(Lowering *self, const Node *call)
{
    Expr *choice = expr_new(self->nest, E_SELECT, NULL);

    each_child(argument, call, 1)
        expr_add(self->nest, choice, lower_expression(self, argument));
    choice->name = "where";
    return choice;
}

static Expr *lower_stack(Lowering *self, const Node *call)
{
    Expr *stack = like_source(self, E_STACK, call);

    each_child(item, call->kids[1], 0)
        add_operand(self, stack, item, lower_scalar(self, item));
    vec_each(item, stack->kids)
        if ((*item)->firm != stack->axes)
            return unsupported(self, call);
    is_in_sight(self, call->kids[0]);
    stack->axes = stack->firm = stack->axes | inner_axes(1);
    return stack->kids.count ? stack : unsupported(self, call);
}

static Expr *lower_length(Lowering *self, const Node *call)
{
    Expr *row = lower_expression(self, call->kids[1]);

    vec_each(subscript, row->subscripts) {
        if (subscript->index)
            continue;
        if (!is_whole_slice(subscript))
            break;
        Expr *length = expr_add(self->nest, expr_new(self->nest, E_POSITION, NULL), row);
        length->form = length_of(self->nest, row->input, subscript->axis);
        length->axes = length->firm = 0;
        return length;
    }
    return unsupported(self, call);
}

Expr *lower_filled(Lowering *self, const Node *call)
{
    if (!is_call_to(call, "numpy", "zeros ones empty") || call->count != 2 ||
        !call_keywords_among(call, "") || self->helper_depth)
        return NULL;
    Expr *filled = expr_new(self->nest, E_FILLED, NULL);
    const Node *shape = call->kids[1];
    bool is_tuple = shape->kind == N_TUPLE || shape->kind == N_LIST;
    for (uint32_t i = 0; i < (is_tuple ? shape->count : 1); i++)
        expr_add(self->nest, filled, lower_scalar(self, is_tuple ? shape->kids[i] : shape));
    if (filled->axes || !filled->kids.count || filled->kids.count > 2 || self->scalar_guards)
        return unsupported(self, call);
    vec_each(extent, filled->kids) {
        Subscript whole = {SUB_SLICE, .is_affine = true};
        if (!affine_form(self, *extent, &whole.form))
            return unsupported(self, call);
        vec_push(self->arena, &filled->subscripts, whole);
    }
    filled->name = callee_of(call)->name;
    filled->axes = filled->firm = axes_around(self->loop) | inner_axes((int)filled->kids.count);
    /* A range may have a negative length, which an array may not. */
    demand_a_pass(self);
    return filled;
}

static Expr *lower_library_call(Lowering *self, const Node *call)
{
    size_t count = callee_of(call)->arguments.count;
    Node **arguments = callee_of(call)->arguments.items;

    if (count > 1 && is_call_to(call, "builtins", "max min"))
        return lower_extreme(self, call);
    if (count == 3 && is_call_to(call, "numpy", "where"))
        return lower_where(self, call);
    if (count == 2 && is_call_to(call, "numpy array", "dot matmul inner"))
        return lower_product(self, call, arguments[0], arguments[1]);
    if (count != 1)
        return unsupported(self, call);
    if (is_call_to(call, "numpy array",
                   "sum prod mean std var max min amax amin argmax argmin any all") ||
        is_call_to(call, "numpy.linalg", "norm") || is_call_to(call, "builtins", "sum"))
        return lower_reduction(self, call);
    if (is_call_to(call, "numpy", "array") &&
        (arguments[0]->kind == N_LIST || arguments[0]->kind == N_TUPLE))
        return lower_stack(self, call);
    if (is_call_to(call, "builtins", "len"))
        return lower_length(self, call);
    Expr *filled = lower_filled(self, call);
    return filled ? filled : unsupported(self, call);
}

Expr *lower_call(Lowering *self, const Node *call)
{
    if (callee_of(call)->function && sure_invocation(call).function)
        return lower_helper(self, call, 0);
    if (!call_keywords_among(call, ""))
        return unsupported(self, call);
    const Function *function =
        function_named(qualified_name(call->kids[0]), call->count - 1, self->arena);
    return function ? lower_function(self, call, function) : lower_library_call(self, call);
}
