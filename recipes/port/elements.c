/* RR-elements: what is done one element at a time is done on the host, on a copy that is made once.
 *
 *                                                 u_host = _host_copy(u)
 *     for i in range(1, n):                       for i in range(1, n):
 *         u[i] = f(u[i - 1])               ->         u_host[i] = f(u_host[i - 1])
 *                                                 _copy_back(u, u_host)
 *     peak = max(u)                               peak = max(_host_copy(u))
 *
 * It gets the loops that no other recipe could remove. All that it writes works on NumPy too. */
#include "recipes/port/elements.h"
#include "recipes/common/conditions.h"
#include "recipes/port/api_library.h"
#include "recipes/port/element_uses.h"
#include "recipes/recipes.h"
#include "rewrite/analysis/gaps.h"
#include "rewrite/analysis/guard_text.h"
#include "rewrite/analysis/location/analysis.h"
#include "rewrite/engine/proposal.h"

/* A name or attribute, and what one loop does with it. */
typedef struct {
    NodeList mentions;
    unsigned uses;
    const char *copy;
} Subject;

typedef struct {
    RecipeContext *context;
    const Node *statement; /* a loop, or one with a comprehension */
    Vec(Subject) subjects;
    bool has_array_work, may_share;
} Region;

static bool is_copy(const Node *node)
{
    const Node *binding =
        node->symbol && node->symbol->bindings.count ? node->symbol->bindings.items[0] : NULL;
    const Node *value =
        binding && assignment_target(binding->parent) ? binding->parent->kids[0] : NULL;

    if (binding && (binding->parent->kind == N_ITEM || binding->parent->parent->kind == N_ITEM))
        return true;
    return value && value->kind == N_CALL &&
           (text_equal(helper_named_by(value->kids[0]), "helper._host_copy") ||
            is_host_name(TARGET_CUPY, value->kids[0]));
}

static void note_reference(Region *self, Node *node)
{
    Subject *subject = NULL;

    vec_each(known, self->subjects)
        if (node_equal(tree_of(node), known->mentions.items[0], node) &&
            known->mentions.items[0]->symbol == node->symbol)
            subject = known;
    if (!subject) {
        vec_push(self->context->arena, &self->subjects, (Subject){0});
        subject = &self->subjects.items[self->subjects.count - 1];
    }
    vec_push(self->context->arena, &subject->mentions, node);
    subject->uses |= element_use(node);
}

static void find_subjects(Region *self)
{
    each_node(node, tree_of(self->statement), self->statement) {
        const Node *user = node->parent;
        bool is_owner = user->kind == N_ATTRIBUTE && !is_array_attribute(user) &&
                        !(user->parent->kind == N_CALL && user->parent->kids[0] == user);
        if ((node->kind == N_NAME || (node->kind == N_ATTRIBUTE && !is_array_attribute(node))) &&
            is_reference(node) && !is_owner && !qualified_name(node) && step_of(node) &&
            !(user->kind == N_CALL && user->kids[0] == node))
            note_reference(self, node);
    }
}

static bool is_steady(const Region *self, const Node *reference)
{
    const Node *root = reference;

    while (root->kind == N_ATTRIBUTE)
        root = root->kids[0];
    if (!root->symbol || nodes_within(root->symbol->bindings, self->statement).count ||
        root->symbol->rebound_elsewhere || may_be_undefined(root, self->statement))
        return false;
    if (reference->kind == N_NAME)
        return true;
    vec_each(store, self->context->module->attribute_stores)
        if (text_equal((*store)->name, reference->name) && node_contains(self->statement, *store))
            return false;
    return !map_get(&self->context->module->functions, reference->name);
}

static bool is_repeated(const Region *self, const Subject *subject)
{
    vec_each(mention, subject->mentions)
        if (self->statement->kind != N_FOR || !node_contains(self->statement->kids[HEAD], *mention))
            if (element_use(*mention) &&
                (node_is_loop(self->statement) || (*mention)->scope != self->statement->scope))
                return true;
    return false;
}

/* What is presumed to be an element may be a row, which must then meet nothing on the device. */
static bool is_closed_off(const Region *self)
{
    each_node(node, tree_of(self->statement), self->statement)
        if ((node->kind == N_CALL && !row_of(node)->id && !helper_named_by(node->kids[0])) ||
            node->kind == N_SLICE || (node->kind == N_ATTRIBUTE && (node->flags & IS_STORE)))
            return false;
    return !self->has_array_work;
}

static bool is_taken_by_element(const Region *self, const Subject *subject)
{
    const Node *first = subject->mentions.items[0];

    return guess_of(first).form == FORM_ARRAY && (guess_of(first).rank || is_closed_off(self)) &&
           !(subject->uses & TAKES_WHOLE) && is_repeated(self, subject) && !is_copy(first) &&
           is_steady(self, first) && !(self->has_array_work && (subject->uses & STORES_ELEMENTS));
}

/* Whether code that the region runs may get at the array under another name. */
static bool is_reached_otherwise(const Region *self, const Subject *subject)
{
    const Node *array = subject->mentions.items[0];
    bool is_written = subject->uses & STORES_ELEMENTS;

    vec_each(other, self->subjects) {
        const Node *first = other->mentions.items[0];
        Form form = guess_of(first).form;
        if (other == subject || other->copy || form == FORM_NUMBER || form == FORM_SCALAR)
            continue;
        bool matters = false;
        vec_each(mention, other->mentions)
            matters |= is_written ? may_show_array(*mention) : use_of(*mention) != USE_READS;
        if (matters && may_share_memory(step_of(first), array, first))
            return true;
    }
    return is_in_reach_of_calls(self->statement, array, is_written);
}

static size_t choose_arrays(Region *self)
{
    size_t count = 0;

    vec_each(subject, self->subjects)
        subject->copy = is_taken_by_element(self, subject) ? "" : NULL;
    for (bool changed = true; changed;) {
        changed = false;
        vec_each(subject, self->subjects)
            if (subject->copy && is_reached_otherwise(self, subject)) {
                subject->copy = NULL;
                changed = true;
            }
    }
    vec_each(subject, self->subjects) {
        count += subject->copy != NULL;
        vec_each(other, self->subjects)
            self->may_share |=
                other != subject && subject->copy && other->copy &&
                (subject->uses & STORES_ELEMENTS) &&
                may_share_memory(step_of(self->statement), subject->mentions.items[0],
                                 other->mentions.items[0]);
    }
    return count;
}

static bool may_leave_early(const Region *self, const Node *array)
{
    each_node(node, tree_of(array), self->statement)
        if (node->kind == N_RETURN)
            return true;
    return (node_is_loop(self->statement) && self->statement->kids[ELSE]) ||
           is_seen_after_error(self->statement, array, false);
}

static void use_copy(Rewrite *rw, const Region *self, Subject *subject)
{
    const Node *first = subject->mentions.items[0];

    subject->copy =
        fresh_name(rw, self->statement, text_format(self->context->arena, "%s_host", first->name));
    if (first->symbol)
        claim(rw, first->symbol);
    vec_each(mention, subject->mentions)
        replace(rw, *mention, "%s", subject->copy);
}

/* A number that an earlier reduction left on the device would take each sum back there. */
static void fetch_numbers(Rewrite *rw, Library *library, Region *self)
{
    vec_each(subject, self->subjects) {
        const Node *first = subject->mentions.items[0];
        Guess guess = guess_of(first);
        if (subject->copy || guess.form != FORM_SCALAR || is_copy(first))
            continue;
        if (local_symbol(first) && first->scope == self->statement->scope) {
            if (is_bound_before(step_of(self->statement), first->symbol) &&
                !(first->flags & IS_STORE && first->parent->kind != N_UPDATE))
                insert_before(rw, self->statement, "%s = %s(%s)", first->name,
                              library_helper(library, "_host_number"), first->name);
        } else if (is_steady(self, first) && !is_in_reach_of_calls(self->statement, first, false)) {
            use_copy(rw, self, subject);
            insert_before(rw, self->statement, "%s = %s(%s)", subject->copy,
                          library_helper(library, "_host_number"), text_of(first));
            subject->copy = NULL;
        }
    }
}

static void write_copies(Rewrite *rw, Library *library, Region *self, bool needs_block)
{
    Arena *arena = self->context->arena;
    StringList arrays = {0}, copies = {0};

    vec_each(subject, self->subjects) {
        const char *array = text_of(subject->mentions.items[0]);
        bool is_written = subject->uses & STORES_ELEMENTS;
        if (!subject->copy)
            continue;
        use_copy(rw, self, subject);
        if (needs_block && (is_written || self->may_share)) {
            vec_push(arena, &arrays, array);
            vec_push(arena, &copies, subject->copy);
            continue;
        }
        insert_before(rw, self->statement, "%s = %s(%s)", subject->copy,
                      library_helper(library, "_host_copy"), array);
        if (is_written)
            insert_after(rw, self->statement, "%s(%s, %s)", library_helper(library, "_copy_back"),
                         array, subject->copy);
    }
    if (arrays.count)
        wrap_in_block(rw, self->statement, self->statement,
                      text_format(arena,
                                  copies.count > 1 ? "with %s(%s) as (%s)" : "with %s(%s) as %s",
                                  library_helper(library, "_OnHost"),
                                  text_join(arena, arrays, ", "), text_join(arena, copies, ", ")));
}

static bool suspends(const Node *statement)
{
    each_node(node, tree_of(statement), statement)
        if (node->kind == N_YIELD || node->kind == N_LAMBDA || node->kind == N_FUNCTION ||
            (node->kind == N_COMPREHENSION && (node->flags & IS_LAZY) &&
             !(node->parent->kind == N_CALL && callee_of(node->parent)->api &&
               !(row_of(node->parent)->traits & (FN_PAIRS | FN_ITERATES)))))
            return true;
    return false;
}

static bool is_long(const Node *statement)
{
    each_node(node, tree_of(statement), statement)
        if (node->kind == N_WHILE ||
            ((node->kind == N_FOR || node->kind == N_CLAUSE) && !has_few_items(node->kids[0])))
            return true;
    return false;
}

static void move_region(RecipeContext *context, const Node *statement)
{
    Region self = {.context = context, .statement = statement};
    StringList names = {0};
    bool needs_block = false;

    if (!is_long(statement) || suspends(statement) || !starts_line(statement))
        return;
    find_subjects(&self);
    self.has_array_work = has_whole_array_work(statement);
    if (!choose_arrays(&self))
        return;
    vec_each(subject, self.subjects) {
        if (subject->copy)
            vec_push(context->arena, &names, brief_text(subject->mentions.items[0]));
        needs_block |= subject->copy && (subject->uses & STORES_ELEMENTS) &&
                       (self.may_share || may_leave_early(&self, subject->mentions.items[0]));
    }
    Rewrite *rw = propose(context, statement, "take the elements of `%s` from a copy on the host",
                          text_join(context->arena, names, "`, `"));
    Library library = {.rw = rw, .where = statement};
    if (!self.has_array_work)
        fetch_numbers(rw, &library, &self);
    write_copies(rw, &library, &self, needs_block);
    library_close(&library);
    claim(rw, frame_of(statement));
}

/* `max(a)`, `for x in a`. */
static void iterate_on_host(RecipeContext *context, const Node *array)
{
    Guess guess = guess_of(array);
    const Node *user = array->parent, *loop = node_statement((Node *)array);
    bool needs_vector = user->kind != N_CALL || !((row_of(user)->traits & FN_EXTREME) ||
                                                  calls_function(user, "builtins", "sorted"));

    if (guess.form != FORM_ARRAY || (needs_vector && guess.rank != 1) || is_copy(array) ||
        (array->kind == N_CALL && text_equal(helper_named_by(array->kids[0]), "helper._host_copy")))
        return;
    /* The loop would go on to see what it has stored. */
    if (loop->kind == N_FOR && !is_computed(array) && is_written_in(loop, array))
        return;
    Rewrite *rw = propose(context, array, "go through `%s` on the host", brief_text(array));
    Library library = {.rw = rw, .where = array};
    wrap_in_call(rw, array, library_helper(&library, "_host_copy"));
    library_close(&library);
    if (array->symbol)
        claim(rw, array->symbol);
}

static void visit(RecipeContext *context, Node *statement)
{
    size_t earlier = context->rewrites.count;

    if (context->options->target == TARGET_NUMPY ||
        imports_runtime(context->module, context->options->target) || is_fallback(statement) ||
        is_in_helper(statement))
        return;
    if (statement->kind == N_FUNCTION && statement->scope->node->kind != N_CLASS)
        keep_callback_on_host(context, statement);
    keep_table_on_host(context, statement);
    if (context->rewrites.count > earlier)
        return;
    if (node_is_loop(statement) || statement->kind <= N_RETURN)
        move_region(context, statement);
    NodeList nodes = nodes_evaluated_by(statement);
    vec_each(node, nodes)
        if ((*node)->kind >= N_NAME && step_of(*node) && is_iterated(*node) && !is_fallback(*node))
            iterate_on_host(context, *node);
}

const Recipe RR_ELEMENTS = {
    {.name = "RR-elements",
     .phase = PHASE_PLACE,
     .title = "Do work on single elements on the host",
     .needs_port = true,
     .why =
         "On a device, each element that Python reads or stores costs a launch and a wait. A loop "
         "that no recipe could remove runs on a host copy that is made once, and a small table "
         "that is only looked up never leaves the host.",
     .needs = "--port is given.\n"
              "The loop takes the array only by element, and reaches it under no other name.\n"
              "If it stores elements, it does no work on whole arrays.\n",
     .before = "import numpy as np\n"
               "\n"
               "weights = np.array([0.25, 0.5, 0.25])\n"
               "u = np.ones(100) * weights[1]\n",
     .after = "import numpy as np\n"
              "import numpy as host_np\n"
              "\n"
              "weights = host_np.array([0.25, 0.5, 0.25])\n"
              "u = np.ones(100) * weights[1]\n"},
    visit,
};
