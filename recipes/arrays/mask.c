/* RR-mask: index with a boolean mask, not with its coordinates.
 *
 *     a[np.nonzero(m)] = v     ->      a[m] = v
 *
 *     low = np.where(a < 0)    ->      low = a < 0
 *     a[low] = b[low]                  a[low] = b[low]
 */
#include "recipes/common/conditions.h"
#include "recipes/common/coordinates.h"
#include "recipes/common/guards.h"
#include "recipes/recipes.h"
#include "rewrite/analysis/project.h"

enum { MAX_GUARDED_LINES = 5 };

static bool is_index(const Node *node)
{
    return node->parent->kind == N_SUBSCRIPT && node != node->parent->kids[0];
}

/* a[m] reads an integer m as positions. */
static Truth test_mask(const OperandValues *self)
{
    return truth_and(value_is_array(self->values[0]), value_has_dtype(self->values[0], DT_BOOL));
}

static Truth test_one_axis(const OperandValues *self)
{
    return shape_rank_is(self->values[0].shape, 1);
}

static Truth test_axis_for_each(const OperandValues *self)
{
    const Node *names = self->data;

    return shape_rank_is(self->values[0].shape, (int)names->count);
}

/* Coordinates tolerate a mask that is shorter than the array; a mask does not. The axis at which it
 * starts counts from the end if it is negative. */
static Truth test_covers(const OperandValues *self)
{
    Value mask = self->values[0], array = self->values[1];
    int axis = *(const int *)self->data;
    Truth plain = value_is_array(array);

    if (plain != YES || !surely(mask, K_ARRAY) || (axis < 0 && !array.shape.ranked))
        return truth_and(plain, MAYBE);
    axis += axis < 0 ? array.shape.rank : 0;
    return axis < 0 ? NO : shape_covers(array.shape, axis, mask.shape);
}

/* A store through a mask that covers every axis takes nothing of a higher rank. */
static Truth test_stored_rank(const OperandValues *self)
{
    Shape value = self->values[0].shape, mask = self->values[1].shape,
          array = self->values[2].shape;

    if (!surely(self->values[0], K_NUMERIC) || !value.ranked)
        return MAYBE;
    if (value.rank <= 1)
        return YES;
    return mask.ranked && array.ranked ? truth_of(array.rank > mask.rank) : MAYBE;
}

static void require_mask(Rewrite *rw, const Node *anchor, Coordinates found)
{
    require_fact(rw, (Predicate){anchor, OPERANDS(IN_PLACE(found.mask)), .test = test_mask},
                 "`%s` is a boolean array", brief_text(found.mask));
    if (found.one_axis)
        require_fact(rw, (Predicate){anchor, OPERANDS(IN_PLACE(found.mask)), .test = test_one_axis},
                     "the mask has one axis");
}

static void require_plain_store(Rewrite *rw, const Node *anchor, const Node *mask,
                                const Node *subscript)
{
    const Node *statement = subscript->parent, *array = subscript->kids[0],
               *value = statement->kids[0];

    if (statement->kind == N_UPDATE ||
        !require(rw, statement->kind == N_ASSIGN, "the store is a plain assignment"))
        return;
    require_fact(rw,
                 (Predicate){anchor, OPERANDS(IN_PLACE(value), IN_PLACE(mask), IN_PLACE(array)),
                             .test = test_stored_rank},
                 "the value stored has at most one axis");
    bool gathered = value->kind == N_SUBSCRIPT && value->count == 2 &&
                    node_equal(tree_of(value), value->kids[1], subscript->kids[1]);
    if (!is_computed(value) && !gathered && !surely(value_of(value), K_SCALAR))
        require_apart(rw, statement, IN_PLACE(array), IN_PLACE(value), NO_SHARING,
                      "`%s` is no view of `%s`", brief_text(value), brief_text(array));
}

/* `first` to `last` are the indices that the mask takes the place of. */
static void require_same_elements(Rewrite *rw, const Node *anchor, Coordinates found,
                                  const Node *first, const Node *last)
{
    const Node *subscript = first->parent, *array = subscript->kids[0];
    int *axis = arena_one(arena_of(first), int), after = 1;
    bool from_end = false;

    /* Beside other indices, a tuple of coordinates is one more array, and adds an axis. */
    require_none(
        rw, found.one_axis || first != last || !(subscript->flags & IS_TUPLE_INDEX) ? NULL : first,
        "has other indices beside it", "the tuple of coordinates is the only index");
    each_child(index, subscript, 1) {
        if (index->id >= first->id && index->id <= last->id)
            continue;
        from_end |= index->kind == N_ELLIPSIS && index->id < first->id;
        if (index->kind == N_ELLIPSIS)
            continue;
        *(index->id < first->id ? axis : &after) += 1;
        if (index->kind != N_SLICE)
            require_integer(rw, anchor, IN_PLACE(index));
    }
    if (from_end)
        *axis = -after - (int)(node_index(last) - node_index(first));
    require_fact(rw,
                 (Predicate){anchor, OPERANDS(IN_PLACE(found.mask), IN_PLACE(array)),
                             .test = test_covers, .data = axis},
                 "the mask covers the plain array `%s`", brief_text(array));
    if (subscript->flags & IS_STORE)
        require_plain_store(rw, anchor, found.mask, subscript);
}

/* The coordinates are a snapshot, and a mask that something else can write to is not. */
static void require_still_mask(Rewrite *rw, const Node *definition, const Node *mask,
                               const Node *use)
{
    StepList steps = definition ? steps_between(step_of(definition), step_of(use)) : (StepList){0};

    if (is_computed(mask))
        return;
    if (definition || (use->parent->flags & IS_STORE))
        vec_push(arena_of(use), &steps, step_of(use));
    require_unchanged(rw, steps, mask, "before the coordinates are used");
}

static void rewrite_index(RecipeContext *context, const Node *statement, const Node *index,
                          Coordinates found)
{
    Rewrite *rw = propose(context, index, "index `%s` with the mask itself",
                          brief_text(index->parent->kids[0]));

    allow_short_guard(rw, statement, statement, statement->kind < N_IF ? MAX_GUARDED_LINES : 0);
    require_mask(rw, statement, found);
    require_same_elements(rw, statement, found, index, index);
    require_still_mask(rw, NULL, found.mask, index);
    replace(rw, index, "%s", text_as(found.mask, BINDS_ARGUMENT));
}

static void require_private(Rewrite *rw, const Node *name)
{
    Symbol *symbol = name->symbol;

    require(rw, !symbol->captured && !frame_of(name)->dynamic && !is_read_by_others(symbol),
            "no other code reads `%s`", name->name);
    mark_dead(rw, symbol);
}

static bool require_index(Rewrite *rw, const Node *read, const Node *use)
{
    return require_none(rw, is_index(use) && !(read->flags & IS_STORE) ? NULL : read,
                        "uses it for something else", "`%s` is only used as an index",
                        read->name) &&
           require_none(rw, bindings_of(read).count == 1 ? NULL : read, "may get it from elsewhere",
                        "`%s` always holds these coordinates", read->name);
}

static bool is_ever_an_index(NodeList reads)
{
    vec_each(read, reads)
        if (is_index(*read) || (is_first_item((*read)->parent) && is_index((*read)->parent)))
            return true;
    return false;
}

/* From the definition to the last use, if those all follow it in its block. */
static void allow_guard_to_uses(Rewrite *rw, const Node *definition, NodeList reads)
{
    const Node *last = definition;
    int most_lines = MAX_GUARDED_LINES;

    vec_each(read, reads) {
        const Node *user = *read;
        while (user && user->parent != definition->parent)
            user = user->parent;
        if (!user || user->id <= definition->id)
            most_lines = 0;
        else if (user->id > last->id)
            last = user;
    }
    allow_short_guard(rw, definition, last, most_lines);
}

static void assign_mask(Rewrite *rw, const Node *statement, const char *name, const Node *mask)
{
    const Tree *tree = tree_of(mask);
    const char *start = text_format(tree->arena, "%s = ", name),
               *value = text_as(mask, BINDS_ARGUMENT);
    int shift = column_of(tree, statement->span.start) + (int)bytes_of(start).size + 1 -
                column_of(tree, mask->span.start);

    replace(rw, statement, "%s%s", start, shift_lines(mask, value, shift));
}

static void rewrite_variable(RecipeContext *context, const Node *statement, const Node *name,
                             Coordinates found)
{
    NodeList reads = reads_of(name);
    bool substitute = found.mask->kind == N_NAME && found.mask->symbol != name->symbol;

    if (!is_ever_an_index(reads))
        return;
    Rewrite *rw = propose(context, statement,
                          "use the mask itself, instead of its coordinates `%s`", name->name);
    Coordinates needed = found;
    allow_guard_to_uses(rw, statement, reads);
    require_private(rw, name);
    vec_each(read, reads) {
        const Node *use =
            !found.one_axis && is_first_item((*read)->parent) && *read == (*read)->parent->kids[0]
                ? (*read)->parent
                : *read;
        if (!require_index(rw, *read, use))
            return;
        needed.one_axis |= use != *read;
        require_same_elements(rw, statement,
                              (Coordinates){found.mask, found.one_axis || use != *read}, use, use);
        require_still_mask(rw, statement, found.mask, use);
        if (substitute)
            require(rw, scope_lookup(use->scope, found.mask->name) == found.mask->symbol,
                    "`%s` is in sight at each use", found.mask->name);
        /* Writing a name over itself marks the line as one that verification must see run. */
        replace(rw, use, "%s", substitute ? found.mask->name : name->name);
    }
    require_mask(rw, statement, needed);
    if (substitute)
        delete_statement(rw, statement);
    else
        assign_mask(rw, statement, name->name, found.mask);
}

/* The last of the indices, if `first` starts a run that spells out all the names in order. */
static const Node *end_of_run(const Node *first, const Node *names)
{
    const Node *index = NULL;

    for (uint32_t i = 0; i < names->count; i++) {
        index = node_sibling(first, (int)i);
        if (!index || index->symbol != names->kids[i]->symbol || bindings_of(index).count != 1)
            return NULL;
    }
    return index;
}

static void rewrite_unpacking(RecipeContext *context, const Node *statement, const Node *names,
                              const Node *mask)
{
    NodeList reads = reads_of(names->kids[0]);

    if (!is_ever_an_index(reads))
        return;
    Rewrite *rw =
        propose(context, statement, "use the mask itself, instead of its coordinates `%s`",
                brief_text(names));
    const char *name = mask->kind == N_NAME && !binds_symbol(names, mask->symbol)
                           ? mask->name
                           : fresh_name(rw, statement, "mask");
    Coordinates found = {mask, false};
    allow_guard_to_uses(rw, statement, reads);
    require_fact(
        rw,
        (Predicate){statement, OPERANDS(IN_PLACE(mask)), .test = test_axis_for_each, .data = names},
        "the mask has an axis for each of `%s`", brief_text(names));
    each_child(axis, names, 0) {
        require_private(rw, axis);
        require(rw, reads_of(axis).count == reads.count, "the coordinates are only used together");
    }
    require_mask(rw, statement, found);
    vec_each(read, reads) {
        const Node *last = require_index(rw, *read, *read) ? end_of_run(*read, names) : NULL;
        if (!require(rw, last && (*read)->scope == statement->scope,
                     "the coordinates are only used together") ||
            !last)
            return;
        require_same_elements(rw, statement, found, *read, last);
        require_still_mask(rw, statement, mask, *read);
        replace_span(rw, node_statement(*read), (Span){(*read)->outer.start, last->outer.end}, "%s",
                     name);
    }
    if (name == mask->name)
        delete_statement(rw, statement);
    else
        assign_mask(rw, statement, name, mask);
}

static bool is_tuple_of_variables(const Node *target)
{
    if (!node_is(target, N_TUPLE) && !node_is(target, N_LIST))
        return false;
    each_child(item, target, 0)
        if (!local_symbol(item))
            return false;
    return target->count > 0;
}

static void visit(RecipeContext *context, Node *statement)
{
    const Node *target = assignment_target(statement);
    Coordinates found;

    if (target && match_coordinates(statement->kids[0], &found)) {
        if (local_symbol(target))
            rewrite_variable(context, statement, target, found);
        else if (!found.one_axis && is_tuple_of_variables(target) && target->count > 1)
            rewrite_unpacking(context, statement, target, found.mask);
        else if (!found.one_axis && is_tuple_of_variables(target))
            rewrite_variable(context, statement, target->kids[0], (Coordinates){found.mask, true});
    }
    NodeList nodes = expressions_in(statement);
    vec_each(node, nodes)
        if (is_index(*node) && match_coordinates(*node, &found))
            rewrite_index(context, statement, *node, found);
}

const Recipe RR_MASK = {{.name = "RR-mask",
                         .rules = "R204",
                         .title = "Index with masks, not with their coordinates",
                         .why = "Coordinates must be counted, written out and gathered by. The "
                                "mask does the same in one pass.",
                         .before = "import numpy as np\n"
                                   "a = np.linspace(-1.0, 1.0, 100)\n"
                                   "low = np.where(a < 0.0)\n"
                                   "a[low] = 0.0\n"
                                   "print(a.sum())\n",
                         .after = "import numpy as np\n"
                                  "a = np.linspace(-1.0, 1.0, 100)\n"
                                  "low = a < 0.0\n"
                                  "a[low] = 0.0\n"
                                  "print(a.sum())\n",
                         .needs = "The mask is boolean, and covers the axes that it indexes.\n"
                                  "It does not change before its use.\n"
                                  "The coordinates are used for nothing else.\n"},
                        visit};
