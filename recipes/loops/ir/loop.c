/* The headers of loops, in each of their spellings, as ranges of integers. */
#include "recipes/common/conditions.h"
#include "recipes/loops/idioms/idiom.h"
#include "rewrite/analysis/project.h"

/* Each restart widens a variable, so only a long chain of them needs as many. */
enum { MAX_RESTARTS = 8 };

/* A name that the header gives to the elements or rows of an array. */
typedef struct {
    const Node *name;
    Expr *value;
} Element;

typedef struct {
    Lowering *lowering;
    const Node *node;
    bool is_vector;
    Vec(Element) elements;
} Header;

static bool is_plain_call(const Node *node, FunctionId function)
{
    return calls(node, function) && node->count > 1 && call_keywords_among(node, "");
}

static bool is_range(const Node *node)
{
    return (is_plain_call(node, PY_RANGE) ||
            (is_plain_call(node, NP_ARANGE) && !is_line_of_reals(node))) &&
           node->count <= 4;
}

const Node *plain_range(const Node *loop)
{
    return loop->kind == N_FOR && is_range(loop->kids[HEAD]) ? loop->kids[HEAD] : NULL;
}

bool is_handful(const Node *loop)
{
    const Node *range = plain_range(loop);
    int64_t bounds[3] = {0, 0, 1};

    for (uint32_t i = 1; range && i < range->count; i++)
        if (!node_integer(tree_of(loop), range->kids[i], &bounds[range->count == 2 ? 1 : i - 1]))
            return false;
    return range && bounds[2] && (bounds[1] - bounds[0]) / bounds[2] <= HANDFUL;
}

void demand_a_pass(Lowering *self)
{
    for (Loop *loop = self->loop; loop; loop = loop->parent)
        loop->must_run |= loop->is_vector;
}

static Loop *new_loop(Header *header)
{
    Lowering *self = header->lowering;
    Nest *nest = self->nest;
    Loop *loop = arena_one(self->arena, Loop);

    *loop = (Loop){.node = header->node, .parent = self->loop, .step = 1};
    if (nest->loops.count == MAX_LOOPS) {
        refuse(nest, HAS_ARRAY_FORM, header->node, "is one loop too many");
        return loop;
    }
    loop->id = nest->scheme.is_wavefront ? 0 : (int)nest->loops.count;
    loop->is_vector = header->is_vector;
    loop->variable = nest_variable(nest, (Variable){V_INDEX, .loop = loop});
    vec_push(self->arena, &nest->loops, loop);
    return loop;
}

static Expr *enter(Header *header, Loop *loop)
{
    Lowering *self = header->lowering;
    Statement *statement = emit(self, S_LOOP, NULL, NULL);
    Expr *index = expr_new(self->nest, E_INDEX, NULL);

    self->loop = statement->loop = index->loop = loop;
    self->out = &statement->body;
    if (!self->nest->top)
        self->nest->top = statement;
    index->axes = index->firm = axis_of(loop);
    return index;
}

/* Whether the variable of a comprehension could be one of the frame without meeting another. */
static bool is_unused_outside(const Nest *nest, const Node *name)
{
    Scope *frame = frame_of(nest->root);

    if (scope_lookup(nest->root->scope, name->name) || frame->dynamic ||
        (!frame->parent && !is_script(frame->module)))
        return false;
    each_node(node, tree_of(name), frame->node)
        if (node->kind == N_NAME && text_equal(node->name, name->name) && !node->symbol)
            return false;
    return true;
}

static void name_index(Header *header, const Node *target, Expr *index)
{
    Lowering *self = header->lowering;

    if (target->kind != N_NAME || binds_symbol(header->node->kids[BODY], target->symbol)) {
        refuse(self->nest, HAS_ARRAY_FORM, target, "has an index that the body also sets");
        return;
    }
    const Node *comprehension = self->nest->comprehension;
    if (index->kind == E_INDEX) {
        index->loop->name = target->name;
        index->loop->is_new =
            self->helper_depth || (comprehension && !is_unused_outside(self->nest, target));
    }
    define(self, (Meaning){target->symbol, index, .is_current = comprehension != NULL});
}

static Linear bound_of(Lowering *self, Loop *loop, const Node *node)
{
    Expr *bound = lower_scalar(self, node);
    Linear form = {0};

    vec_push(self->arena, &loop->bounds, bound);
    if (varies(bound))
        refuse(self->nest, "the inner bounds are the same on every pass", node,
               "has a bound that depends on the outer index");
    else if (!affine_form(self, bound, &form))
        refuse(self->nest, HAS_ARRAY_FORM, node, "has a bound that cannot be followed");
    return form;
}

static void name_step(Lowering *self, Loop *loop, const Node *node)
{
    Linear form = bound_of(self, loop, node);
    Dim known = value_of(node).number;

    loop->named_step = loop->bounds.items[loop->bounds.count - 1];
    if (loop->named_step->is_closed && node->kind == N_BINARY && form.count && !self->loop)
        form = linear_variable(nest_variable(self->nest, (Variable){V_NUMBER, .node = node}));
    if (form.count != 1 || form.constant || form.terms[0].factor != 1 ||
        has_index(self->nest, form) || (dim_is_constant(known) && known.offset < 1)) {
        refuse(self->nest, HAS_ARRAY_FORM, node, "has a step that cannot be followed");
        return;
    }
    loop->step_variable = form.terms[0].variable;
    loop->knows_step = dim_is_constant(known) && known.offset > 1 && !self->helper_depth;
    loop->step = loop->knows_step ? known.offset : 2;
    vec_push(self->arena, &self->nest->inequalities, (Equality){linear_constant(1), form});
}

/* `range(n)[1:-1]` or `range(n)[::-1]`: the same range without its ends, or backwards. */
static bool match_cut(const Node *node, int64_t limits[3])
{
    const Node *slice = node->kind == N_SUBSCRIPT && node->count == 2 ? node->kids[1] : NULL;

    if (!slice || slice->kind != N_SLICE || !is_range(node->kids[0]) || node->kids[0]->count == 4)
        return false;
    for (size_t i = 0; i < 3; i++) {
        limits[i] = i == 2;
        if (slice->kids[i] && !node_integer(tree_of(node), slice->kids[i], &limits[i]))
            return false;
    }
    if (limits[2] < 1)
        return limits[2] == -1 && !slice->kids[0] && !slice->kids[1];
    return limits[0] >= 0 && (!slice->kids[1] || limits[1] < 0);
}

static const Node *range_in(const Node *source)
{
    int64_t limits[3];

    if (is_plain_call(source, PY_REVERSED) && source->count == 2)
        source = source->kids[1];
    else if (match_cut(source, limits))
        source = source->kids[0];
    return is_range(source) ? source : NULL;
}

bool counts_passes(const Node *source)
{
    return range_in(source) != NULL;
}

static void open_range(Header *header, const Node *source, const Node *target)
{
    Lowering *self = header->lowering;
    Loop *loop = new_loop(header);
    const Node *range = loop->range = range_in(source);
    bool is_reversed = source != range && source->kind == N_CALL;
    int64_t cut[3];

    if (!range)
        return;
    if (range->count > 2)
        loop->start = bound_of(self, loop, range->kids[1]);
    loop->stop = bound_of(self, loop, range->kids[range->count > 2 ? 2 : 1]);
    if (range->count == 4 && !node_integer(tree_of(range), range->kids[3], &loop->step))
        name_step(self, loop, range->kids[3]);
    if (loop->step < -1 || !loop->step || (is_reversed && loop->step != 1)) {
        refuse(self->nest, HAS_ARRAY_FORM, range, "has a step that is neither -1 nor positive");
        loop->step = 1;
    }
    if (match_cut(source, cut)) {
        loop->start = linear_shift(loop->start, cut[0]);
        loop->stop = linear_shift(loop->stop, cut[1]);
        loop->step = llabs(cut[2]);
        is_reversed = cut[2] < 0;
    }
    loop->descends = is_reversed || loop->step < 0;
    if (loop->step < 0) {
        Linear last = linear_shift(loop->stop, 1);
        loop->stop = linear_shift(loop->start, 1);
        loop->start = last;
        loop->step = 1;
    }
    loop->is_numpy_range = calls(range, NP_ARANGE);
    name_index(header, target, enter(header, loop));
}

/* `x[1:]`, which can stand as an array of its own. */
static bool is_literal_slice(Lowering *self, const Node *node)
{
    int64_t limit;

    if (node->kind != N_SUBSCRIPT || node->count != 2 || node->kids[1]->kind != N_SLICE)
        return false;
    each_child(part, node->kids[1], 0)
        if (!node_integer(tree_of(node), part, &limit))
            return false;
    return node->kids[1]->last_id > node->kids[1]->id && is_input(self, node->kids[0]);
}

/* An array whose first inner axis is whole, and that axis's length. */
static Expr *iterable(Lowering *self, const Node *node, bool has_rows, Linear *length)
{
    bool is_line = !self->loop && is_line_of_reals(node);
    Expr *array = is_line || is_input(self, node) || is_literal_slice(self, node)
                      ? whole_input(self, node, 1 + has_rows)
                      : lower_expression(self, node);

    if (array->kind != E_ACCESS || has_array_index(array))
        return unsupported(self, node);
    vec_each(subscript, array->subscripts) {
        if (subscript->kind < SUB_SLICE)
            continue;
        if (!is_whole_slice(subscript))
            break;
        *length = length_of(self->nest, array->input, subscript->axis);
        return array;
    }
    return unsupported(self, node);
}

static void add_element(Header *header, const Node *target, Expr *element)
{
    Lowering *self = header->lowering;

    if (target->kind == N_NAME) {
        vec_push(self->arena, &header->elements, (Element){target, element});
        return;
    }
    const Expr *tuple = target->kind == N_TUPLE ? unpack_row(self, target, element, target->count)
                                                : unsupported(self, target);
    for (size_t i = 0; i < tuple->kids.count; i++)
        add_element(header, target->kids[i], tuple->kids.items[i]);
}

/* `for x in a`, or `for x, y in zip(a, b)`. Returns the index that they share. */
static Expr *open_elements(Header *header, const Node *source, const Node *target)
{
    Lowering *self = header->lowering;
    bool is_zip = calls(source, PY_ZIP) && call_keywords_among(source, "strict") &&
                  target->kind == N_TUPLE && (int)target->count == call_positional_count(source);
    Loop *loop = new_loop(header);
    ExprList arrays = {0};

    for (uint32_t i = 0; i < (is_zip ? target->count : 1); i++) {
        Linear length = {0};
        vec_push(self->arena, &arrays,
                 iterable(self, is_zip ? source->kids[i + 1] : source,
                          (is_zip ? target->kids[i] : target)->kind == N_TUPLE, &length));
        if (i)
            vec_push(self->arena, &self->nest->equalities, (Equality){length, loop->stop});
        else
            loop->stop = length;
    }
    Expr *index = enter(header, loop);
    for (size_t i = 0; i < arrays.count && !is_refused(self->nest); i++) {
        const Node *name = is_zip ? target->kids[i] : target;
        Expr *element = element_of(self, arrays.items[i], index);
        vec_push(self->arena, &loop->bounds, element);
        add_element(header, name, element);
    }
    return index;
}

static void open_enumerate(Header *header, const Node *call, const Node *target)
{
    Lowering *self = header->lowering;
    const Node *start = call_argument(call, 1, "start");
    Expr *first = start ? lower_scalar(self, start) : NULL;
    Expr *index = open_elements(header, call->kids[1], target->kids[1]);

    if (first && first->kind != E_LITERAL)
        unsupported(self, start);
    name_index(header, target->kids[0],
               first ? expr_pair(self->nest, E_BINARY, OP_ADD, index, first) : index);
}

/* np.ndindex(n, m) or np.ndindex(a.shape). */
static void open_ndindex(Header *header, const Node *call, const Node *target)
{
    Lowering *self = header->lowering;
    const Node *shape = call->kids[1]->kind == N_STARRED ? call->kids[1]->kids[0] : call->kids[1];
    Input *array = NULL;

    if (call->count == 2 && shape->kind == N_ATTRIBUTE && text_equal(shape->name, "shape") &&
        is_input(self, shape->kids[0]))
        array = whole_input(self, shape->kids[0], (int)target->count)->input;
    if (array ? array->rank != (int)target->count : call->count != target->count + 1) {
        unsupported(self, call);
        return;
    }
    for (uint32_t i = 0; i < target->count; i++) {
        Loop *loop = new_loop(header);
        loop->stop =
            array ? length_of(self->nest, array, (int)i) : bound_of(self, loop, call->kids[i + 1]);
        name_index(header, target->kids[i], enter(header, loop));
    }
}

static void open_product(Header *header, const Node *call, const Node *target)
{
    for (uint32_t i = 0; i < target->count; i++) {
        /* All the ranges are made before any index is set. */
        if (!is_range(call->kids[i + 1]) || mentions_symbol(call, target->kids[i]->symbol))
            unsupported(header->lowering, call);
        else
            open_range(header, call->kids[i + 1], target->kids[i]);
    }
}

static void open_header(Header *header)
{
    const Node *source = header->node->kids[HEAD], *target = header->node->kids[TARGET];
    uint32_t names = target->kind == N_TUPLE ? target->count : 0;

    if (range_in(source))
        open_range(header, source, target);
    else if (!header->is_vector)
        unsupported(header->lowering, source);
    else if (is_plain_call(source, ITERTOOLS_PRODUCT) && names == source->count - 1)
        open_product(header, source, target);
    else if (names && row_of(source)->id == NP_NDINDEX && source->count > 1)
        open_ndindex(header, source, target);
    else if (names == 2 && calls(source, PY_ENUMERATE) && call_positional_count(source) &&
             call_keywords_among(source, "start"))
        open_enumerate(header, source, target);
    else
        open_elements(header, source, target);
}

static bool is_mentioned_in(const Node *root, const Input *array)
{
    each_node(node, tree_of(root), root)
        if (node_equal(tree_of(root), node, array->node))
            return true;
    return false;
}

/* A row is a view, and follows the array. An element is a copy, made as the pass starts. */
static void name_elements(Header *header)
{
    Lowering *self = header->lowering;

    vec_each(element, header->elements) {
        const Symbol *symbol = element->name->symbol;
        if (self->nest->comprehension) {
            define(self, (Meaning){symbol, element->value, .is_current = true});
            continue;
        }
        bool may_change = binds_symbol(header->node->kids[BODY], symbol) ||
                          is_mentioned_in(self->nest->root->kids[BODY], element->value->input) ||
                          element->value->subscripts.count > 1;
        if (inner_rank(element->value->axes) || !may_change)
            define(self, (Meaning){symbol, .value = element->value});
        else
            set_variable(self, element->name, element->value)->is_auxiliary = true;
    }
}

void enter_loop(Lowering *self, const Node *node)
{
    Header header = {self, node, .is_vector = true};

    if (is_handful(node) && !self->loop)
        refuse(self->nest, OVER_ELEMENTS, node, "makes only a handful of passes");
    open_header(&header);
    name_elements(&header);
}

static bool stays_a_loop(const Nest *nest, const Node *node)
{
    uint32_t place = 0;

    each_node(other, tree_of(node), nest->root)
        place += other->kind == N_FOR && other->id < node->id;
    return place >= MAX_LOOPS || (nest->scheme.kept_loops >> place & 1);
}

static bool is_moved(const Nest *nest, const Node *node)
{
    const Node *body = nest->root->kids[BODY];

    while (node && node->parent != body)
        node = node->parent;
    return !nest->scheme.left || (node && !(nest->scheme.left >> node_index(node) & 1));
}

/* Whether the variable is an index whose last value the new code can set. */
static bool keeps_last_index(Lowering *self, const Node *name)
{
    Nest *nest = self->nest;
    const Node *node = name->parent;

    if (!local_symbol(name) || name->symbol->captured || is_named_after_error(nest->root, name) ||
        nest->scheme.left || nest->scheme.peels || nest->scheme.bounding ||
        nest->scheme.is_guarded || nodes_within(name->symbol->bindings, nest->root).count != 1)
        return false;
    NodeList mentions = nodes_within(name->symbol->mentions, nest->root);
    vec_each(mention, mentions)
        if (!node_contains(node, *mention))
            return false;
    for (const Node *at = node; at != nest->root; at = at->parent->parent)
        if (at->parent->parent->kind != N_FOR || jump_in(at->parent, at->parent->parent))
            return false;
    vec_each(own, nest->loops) {
        Loop *loop = *own;
        if (loop->node != node || !loop->range || loop->is_numpy_range || loop->step != 1)
            continue;
        for (loop->is_needed = true; loop; loop = loop->parent) {
            loop->must_run = true;
            if (has_index(nest, loop->start) || has_index(nest, loop->stop))
                return false;
        }
        return true;
    }
    return false;
}

static bool is_result(const Nest *nest, const Symbol *symbol)
{
    vec_each(result, nest->results)
        if (*result == symbol)
            return true;
    return false;
}

/* After a vector loop, its variables hold all passes' values, and not the last one's. */
static void retire_variables(Lowering *self, const Node *node)
{
    Nest *nest = self->nest;

    /* The body may then hold functions, whose variables are of another frame. */
    if (is_refused(nest))
        return;
    each_node(name, tree_of(node), node) {
        if (name->kind != N_NAME || !(name->flags & IS_STORE) || !name->symbol ||
            name->parent->kind == N_UPDATE || is_total_of(node, name->symbol) ||
            is_result(nest, name->symbol))
            continue;
        bool is_index = node_contains(nest->root->kids[TARGET], name);
        if (!is_index && !is_moved(nest, name))
            continue;
        bool is_live = !local_symbol(name) || is_live_before(step_of(node)->after, name->symbol);
        if (is_live && name->parent->kind == N_FOR && keeps_last_index(self, name)) {
            define(self, (Meaning){name->symbol, .value = NULL});
            continue;
        }
        if (is_live)
            refuse(nest, text_format(self->arena, "`%s` is not read after the loop", name->name),
                   name, "sets it, and its last value is needed");
        define(self, (Meaning){name->symbol, .value = NULL});
        vec_push(self->arena, &nest->dead, name->symbol);
    }
}

static void lower_split_body(Lowering *self, const Node *body)
{
    Nest *nest = self->nest;
    StatementList *out = self->out;

    each_child(node, body, 0) {
        if (is_moved(nest, node)) {
            lower_statement(self, node);
            continue;
        }
        self->statement = node;
        self->out = &nest->kept;
        Statement *kept = emit(self, S_KEPT, NULL, NULL);
        kept->value = lower_opaque(self, node, &kept->stores);
        self->out = out;
    }
}

static void lower_body(Header *header)
{
    Lowering *self = header->lowering;
    const Node *body = header->node->kids[BODY];

    /* What it is about to set has no value yet in a pass of its own. */
    vec_each(meaning, self->meanings)
        if (header->is_vector && binds_symbol(body, meaning->symbol) &&
            !is_total_of(header->node, meaning->symbol))
            meaning->value = NULL;
    name_elements(header);
    open_counters(self, header->node);
    if (header->node == self->nest->root && self->nest->scheme.left)
        lower_split_body(self, body);
    else
        lower_block(self, statements_of(body), true);
}

/* The loop has been entered already, as the last statement of `out`. */
static void lower_peeled(Header *header, Ends ends, StatementList *out)
{
    Lowering *self = header->lowering;
    Statement *statement = out->items[--out->count];
    Loop *loop = statement->loop;
    Meaning index = *meaning_of(self, header->node->kids[TARGET]->symbol);

    loop->start = linear_shift(loop->start, ends & FIRST_PASS ? 1 : 0);
    loop->stop = linear_shift(loop->stop, ends & LAST_PASS ? -1 : 0);
    loop->must_run = self->nest->is_peeled = true;
    vec_push(self->arena, &self->interiors, trip_span(loop));
    self->loop = loop->parent;
    self->out = out;
    if (ends & FIRST_PASS)
        lower_one_pass(self, header->node, linear_shift(loop->start, -1));
    vec_push(self->arena, out, statement);
    self->loop = loop;
    self->out = &statement->body;
    define(self, index);
    lower_body(header);
    retire_variables(self, header->node);
    self->loop = loop->parent;
    self->out = out;
    if (ends & LAST_PASS)
        lower_one_pass(self, header->node, loop->stop);
    self->interiors.count--;
}

static void allow_for_no_pass(Lowering *self, const Node *node, MeaningList before)
{
    MeaningList after = copy_meanings(self);

    join_meanings(self, before);
    for (size_t i = 0; i < after.count && (self->helper_depth || is_always_entered(node)); i++) {
        Expr *value = self->meanings.items[i].value;
        if (value && value != after.items[i].value)
            value->firm = after.items[i].value->firm;
    }
}

void lower_loop(Lowering *self, const Node *node)
{
    Header header = {self, node,
                     .is_vector = !self->helper_depth && !stays_a_loop(self->nest, node)};
    Loop *outer = self->loop;
    StatementList *out = self->out;

    if (node->kids[ELSE] || (node->flags & IS_LAZY)) {
        refuse(self->nest, HAS_ARRAY_FORM, node, "is a loop with `else` or `async`");
        return;
    }
    if (node != self->nest->root && (header.is_vector || self->helper_depth) && unroll(self, node))
        return;
    if (!header.is_vector)
        blur_meanings(self, node->kids[BODY]);
    MeaningList before = copy_meanings(self);
    open_header(&header);
    /* Otherwise its result may lack the loops' axes. */
    if (self->helper_depth && !is_refused(self->nest))
        self->loop->must_run = is_in_sight(self, self->loop->range->kids[0]);
    Ends ends = is_refused(self->nest) ? 0 : ends_to_peel(self);
    if (ends)
        lower_peeled(&header, ends, out);
    else if (!is_refused(self->nest))
        lower_body(&header);
    self->loop = outer;
    self->out = out;
    if (header.is_vector)
        retire_variables(self, node);
    if (!header.is_vector || self->nest->scheme.is_guarded)
        allow_for_no_pass(self, node, before);
}

Nest *lower_nest(const RecipeContext *context, const Node *root, Scheme scheme, LoopSurvey *survey)
{
    Arena *arena = context->arena;
    Nest *nest = arena_one(arena, Nest);
    WideningList widenings = {0};

    for (int attempt = 0; attempt < MAX_RESTARTS; attempt++) {
        *nest = (Nest){.arena = arena,
                       .root = root,
                       .comprehension = survey->comprehension,
                       .scheme = scheme,
                       .survey = survey,
                       .target = context->options->target};
        Lowering self = {nest, arena, .statement = root, .out = &nest->statements,
                         .widenings = &widenings};
        if (nest->comprehension)
            lower_comprehension(&self);
        else
            lower_loop(&self, root);
        finish_draws(&self);
        if (!self.must_restart)
            return nest;
    }
    refuse(nest, HAS_ARRAY_FORM, root, "has variables whose shapes never settle");
    return nest;
}
